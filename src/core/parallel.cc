#include "core/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <system_error>
#include <thread>

#include "core/machine.h"
#include "core/thread_share.h"

namespace suiro {
namespace {

constexpr int kMaxThreads = 256;
// Handing a part to another core costs about a microsecond, and its data must follow.
constexpr double kMinNanosPerPart = 3000;
// Once a run has shared work, its data lies in several caches, and would have to follow work that
// is not shared.
constexpr double kMinNanosOnceShared = 700;
// Long enough to bridge the caller's work between two steps of a training loop.
constexpr std::chrono::microseconds kSpinBeforeSleep{300};
constexpr int kSpinsPerYield = 512;

thread_local bool has_shared = false;
std::atomic<int> thread_share = 0;
thread_local int thread_limit = 0;
thread_local bool in_parallel_work = false;

class Pool {
 public:
  static Pool& instance() {
    // Workers do not survive a fork, so the child abandons this pool for a new one.
    static Pool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
      return new Pool;
    }();
    return *pool;
  }

  /// Calls `body` for each part in [0, parts). Returns false, having done nothing, if it is busy.
  bool try_run(int parts, FunctionRef<void(int)> body) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    start_workers(parts);
    has_shared = true;
    job_ = {&body, float_mode()};
    for (int part = 1; part < parts; ++part) {
      std::atomic<int>& state = seats_[part].state;
      if (state.exchange(kPosted) == kSleeping) state.notify_one();
    }
    in_parallel_work = true;
    run_part(0);
    for (int part = 1; part < parts; ++part) {
      int expected = kPosted;  // A part that its worker has not begun is ours.
      if (seats_[part].state.compare_exchange_strong(expected, kIdle)) run_part(part);
    }
    in_parallel_work = false;

    std::exception_ptr failure;
    for (int part = 0; part < parts; ++part) {
      wait_for(seats_[part]);
      if (seats_[part].failure) {
        if (!failure) failure = seats_[part].failure;
        seats_[part].failure = nullptr;
      }
    }
    busy_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  enum State : int { kIdle, kSleeping, kPosted, kRunning };

  struct alignas(64) Seat {
    std::atomic<int> state = kIdle;
    std::exception_ptr failure;
  };

  struct alignas(64) Job {
    const FunctionRef<void(int)>* body = nullptr;
    std::uint64_t float_mode = 0;
  };

  void start_workers(int parts) {
    if (seats_filled_ >= parts) return;
    // Workers inherit this mask, which leaves signals to the program's own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; seats_filled_ < parts; ++seats_filled_) {
      try {
        std::thread([this, part = seats_filled_] { work(part); }).detach();
      } catch (const std::system_error&) {
        break;  // The caller does the parts that have no worker.
      }
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void run_part(int part) {
    try {
      (*job_.body)(part);
    } catch (...) {
      seats_[part].failure = std::current_exception();
    }
  }

  static void wait_for(const Seat& seat) {
    for (int spins = 1; seat.state.load(std::memory_order_acquire) == kRunning; ++spins) {
      relax_processor();
      if (spins % kSpinsPerYield == 0) std::this_thread::yield();
    }
  }

  static void claim_next_part(std::atomic<int>& state) {
    auto sleep_at = std::chrono::steady_clock::time_point::max();
    for (unsigned spins = 1;; ++spins) {
      int seen = state.load(std::memory_order_relaxed);
      if (seen == kPosted && state.compare_exchange_strong(seen, kRunning)) return;
      relax_processor();
      if (spins % kSpinsPerYield != 0) continue;
      std::this_thread::yield();
      const auto now = std::chrono::steady_clock::now();
      sleep_at = std::min(sleep_at, now + kSpinBeforeSleep);
      seen = kIdle;
      if (now >= sleep_at && state.compare_exchange_strong(seen, kSleeping)) {
        state.wait(kSleeping);
        sleep_at = std::chrono::steady_clock::time_point::max();
      }
    }
  }

  [[noreturn]] void work(int part) {
    in_parallel_work = true;
    for (;;) {
      claim_next_part(seats_[part].state);
      set_float_mode(job_.float_mode);
      run_part(part);
      seats_[part].state.store(kIdle, std::memory_order_release);
    }
  }

  std::array<Seat, kMaxThreads> seats_;
  Job job_;
  alignas(64) std::atomic<bool> busy_ = false;
  int seats_filled_ = 1;  // The first is the caller's.
};

int count_parts(std::int64_t count, double nanos_each) {
  const double least = has_shared ? kMinNanosOnceShared : kMinNanosPerPart;
  const double worthwhile = static_cast<double>(count) * nanos_each / least;
  if (worthwhile < 2 || count < 2) return 1;
  return static_cast<int>(
      std::min({worthwhile, static_cast<double>(count), static_cast<double>(thread_count())}));
}

}  // namespace

int thread_count() {
  static const int cores = usable_cores();
  if (in_parallel_work) return 1;
  const int limit = thread_limit > 0 ? thread_limit : thread_share.load(std::memory_order_relaxed);
  return std::min(limit > 0 ? limit : cores, kMaxThreads);
}

void set_thread_share(int threads) { thread_share = threads; }

void parallel_for(std::int64_t count, double nanos_each,
                  FunctionRef<void(std::int64_t, std::int64_t)> body) {
  const int parts = count_parts(count, nanos_each);
  const auto start = [&](std::int64_t part) {
    return count / parts * part + std::min(part, count % parts);
  };
  if (parts > 1 &&
      Pool::instance().try_run(parts, [&](int part) { body(start(part), start(part + 1)); })) {
    return;
  }
  if (count > 0) body(0, count);
}

void parallel_tasks(std::int64_t count, double nanos_each, FunctionRef<void(std::int64_t)> body) {
  const int parts = count_parts(count, nanos_each);
  std::atomic<std::int64_t> next = parts;
  const auto drain = [&](int part) {
    for (std::int64_t task = part; task < count; task = next.fetch_add(1)) body(task);
  };
  if (parts > 1 && Pool::instance().try_run(parts, drain)) return;
  for (std::int64_t task = 0; task < count; ++task) body(task);
}

ComputeScope::ComputeScope(int threads)
    : outer_threads_(thread_limit), outer_float_mode_(float_mode()) {
  has_shared = false;
  if (threads > 0) thread_limit = threads;
  set_float_mode(flushing_denormals(outer_float_mode_));
}

ComputeScope::~ComputeScope() {
  thread_limit = outer_threads_;
  set_float_mode(outer_float_mode_);
}

}  // namespace suiro
