#include "core/fork.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/memory_use.h"

namespace suiro {
namespace {

constexpr std::chrono::microseconds kForkPollInterval{100};
constexpr std::chrono::seconds kLongWorkPatience{1};

/// What a fork must know of one thread. Records are never freed: a new thread takes a spare one.
struct alignas(64) ThreadRecord {
  std::atomic<int> blocks = 0;
  std::atomic<int> long_works = 0;
  std::atomic<bool> is_overdue = false;
  std::atomic<bool> is_taken = true;
  std::uint64_t serial = 0;
  ThreadRecord* next = nullptr;
};

std::atomic<ThreadRecord*> newest_record = nullptr;
thread_local ThreadRecord* own_record = nullptr;

std::mutex fork_gate;
std::atomic<bool> is_forking = false;
std::atomic<int> long_work_pauses = 0;

std::atomic<std::uint64_t> next_serial = 1;
/// The threads with lower serials are an ancestor's, but for the one that forked.
std::uint64_t first_serial_here = 1;
std::uint64_t serial_of_forker = 0;

template <class Visit>
void for_each_other_thread(const Visit& visit) {
  for (ThreadRecord* record = newest_record; record != nullptr; record = record->next) {
    if (record != own_record) visit(*record);
  }
}

[[gnu::noinline]] ThreadRecord& claim_record() {
  struct ReturnAtExit {
    ~ReturnAtExit() { std::exchange(own_record, nullptr)->is_taken = false; }
  };
  ThreadRecord* record = newest_record;
  while (record != nullptr && record->is_taken.exchange(true)) record = record->next;
  if (record == nullptr) {
    record = new ThreadRecord{.next = newest_record};
    while (!newest_record.compare_exchange_weak(record->next, record)) {
    }
  }
  record->serial = next_serial++;
  own_record = record;
  thread_local const ReturnAtExit at_exit;
  return *record;
}

ThreadRecord& this_record() { return own_record != nullptr ? *own_record : claim_record(); }

/// Only its thread writes a count, so this needs no atomic addition.
void add_to(std::atomic<int>& count, int change) {
  count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_release);
}

void prepare_fork() {
  fork_gate.lock();
  is_forking = true;
  for_each_other_thread([](const ThreadRecord& record) {
    while (record.blocks > 0) std::this_thread::sleep_for(kForkPollInterval);
  });
}

void end_fork() {
  is_forking = false;
  fork_gate.unlock();
}

void start_child() {
  for_each_other_thread([](ThreadRecord& record) {
    record.blocks = record.long_works = 0;
    record.is_taken = false;
  });
  serial_of_forker = own_record != nullptr ? own_record->serial : 0;
  first_serial_here = ++next_serial;
  long_work_pauses = 0;
  end_fork();
}

// The holder of a Mutex may allocate, so a fork must lock the allocator last. Handlers that are
// set up first run last.
[[maybe_unused]] const int fork_handlers =
    (memory_in_use(), pthread_atfork(prepare_fork, end_fork, start_child));

}  // namespace

void block_forks() {
  std::atomic<int>& blocks = this_record().blocks;
  if (blocks.load(std::memory_order_relaxed) > 0) return add_to(blocks, 1);
  for (blocks = 1; is_forking; blocks = 1) {
    blocks = 0;
    const std::lock_guard once_forked(fork_gate);
  }
}

void allow_forks() { add_to(own_record->blocks, -1); }

std::uint64_t thread_serial() { return this_record().serial; }

bool was_lost_in_fork(std::uint64_t serial) {
  return serial < first_serial_here && serial != serial_of_forker;
}

std::uint64_t fork_generation() { return first_serial_here; }

LongWork::LongWork(FunctionRef<bool()> is_urgent) {
  ThreadRecord& record = this_record();
  if (record.long_works.load(std::memory_order_relaxed) > 0) {
    add_to(record.long_works, 1);
    return;
  }
  record.is_overdue.store(false, std::memory_order_relaxed);
  for (record.long_works = 1; long_work_pauses > 0 && !is_urgent(); record.long_works = 1) {
    record.long_works = 0;
    while (long_work_pauses > 0 && !is_urgent()) std::this_thread::sleep_for(kForkPollInterval);
  }
}

LongWork::LongWork() : LongWork([] { return false; }) {}

LongWork::~LongWork() { add_to(own_record->long_works, -1); }

void LongWork::pause() {
  ++long_work_pauses;
  if (this_record().long_works > 0) return;  // The others may well be waiting for this thread.
  const auto deadline = std::chrono::steady_clock::now() + kLongWorkPatience;
  for (bool has_waited = true; std::exchange(has_waited, false);) {
    for_each_other_thread([&](ThreadRecord& record) {
      while (record.long_works > 0 && !record.is_overdue) {
        if (std::chrono::steady_clock::now() > deadline) record.is_overdue = true;
        std::this_thread::sleep_for(kForkPollInterval);
        has_waited = std::chrono::steady_clock::now() <= deadline;
      }
    });
  }
}

void LongWork::resume() { --long_work_pauses; }

}  // namespace suiro
