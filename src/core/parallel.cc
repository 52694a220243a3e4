#include "core/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <csignal>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>

#include "core/machine.h"
#include "core/migration.h"
#include "core/thread_share.h"

namespace suiro {
namespace {

constexpr int kMaxThreads = 256;
// The jobs that different callers can have under way at once.
constexpr int kLanes = 4;
// Handing a part to another core costs about a microsecond, and its data must follow.
constexpr double kMinNanosPerPart = 3000;
// Once a run has shared work, its data lies in several caches, and would have to follow work that
// is not shared.
constexpr double kMinNanosOnceShared = 700;
// What each thread adds to a job's time. Work w is then done soonest by the root of w over this.
constexpr double kNanosPerThread = kMinNanosOnceShared / 2;
// With so few threads, two on one core gain more by hiding latency than they lose by meeting.
constexpr int kFewThreads = 4;
// Long enough to bridge the caller's work between two steps of a training loop.
constexpr std::chrono::microseconds kSpinBeforeSleep{300};
constexpr int kSpinsPerYield = 512;

thread_local bool has_shared = false;
std::atomic<int> thread_share = 0;
thread_local int thread_limit = 0;
thread_local bool in_parallel_work = false;

int default_threads() {
  static const int threads = [] {
    const int usable = usable_cores();
    return usable <= kFewThreads ? usable : std::clamp(physical_cores(), kFewThreads, kMaxThreads);
  }();
  return threads;
}

/// Where one caller at a time offers the parts of a job. Posting is a single store that every
/// worker watches, and a part is its first claimant's. The caller claims what nobody has begun, so
/// a job never waits for a worker that is asleep, busy or missing.
class Lane {
 public:
  /// A job's serial number and its count of parts.
  using Ticket = std::uint64_t;

  static int parts_of(Ticket ticket) { return static_cast<int>(ticket % kTicketStep); }

  Ticket ticket() const { return ticket_.load(); }
  int callers_core() const { return callers_core_.load(std::memory_order_relaxed); }

  Ticket post(int parts, const FunctionRef<void(int)>& body) {
    body_ = &body;
    callers_core_.store(current_core(), std::memory_order_relaxed);
    float_mode_ = float_mode();
    const Ticket next = begun_mark(ticket_.load(std::memory_order_relaxed)) + kTicketStep + parts;
    ticket_.store(next);
    return next;
  }

  /// Runs the part unless it has been claimed, as all those of an old ticket have.
  bool try_part(Ticket ticket, int part) {
    std::atomic<std::uint64_t>& mark = parts_[part].mark;
    std::uint64_t seen = mark.load(std::memory_order_relaxed);
    if (seen >= begun_mark(ticket) || !mark.compare_exchange_strong(seen, begun_mark(ticket))) {
      return false;
    }
    set_float_mode(float_mode_);
    run_part(part);
    mark.store(begun_mark(ticket) + 1, std::memory_order_release);
    return true;
  }

  /// Does the caller's share and waits for the rest. Returns the first part's failure, if any.
  std::exception_ptr finish(Ticket ticket) {
    run_part(0);
    const int parts = parts_of(ticket);
    for (int part = 1; part < parts; ++part) try_part(ticket, part);
    std::exception_ptr failure;
    for (int part = 0; part < parts; ++part) {
      const std::atomic<std::uint64_t>& mark = parts_[part].mark;
      for (int spins = 1; mark.load(std::memory_order_acquire) == begun_mark(ticket); ++spins) {
        relax_processor();
        if (spins % kSpinsPerYield == 0) std::this_thread::yield();
      }
      if (!parts_[part].failure) continue;
      if (!failure) failure = parts_[part].failure;
      parts_[part].failure = nullptr;
    }
    return failure;
  }

 private:
  static constexpr Ticket kTicketStep = 2 * kMaxThreads;

  struct alignas(64) Part {
    /// The begun_mark() of the last job that it was claimed for, and one more once that is done.
    std::atomic<std::uint64_t> mark = 0;
    std::exception_ptr failure;
  };

  static std::uint64_t begun_mark(Ticket ticket) { return ticket - ticket % kTicketStep; }

  void run_part(int part) {
    try {
      (*body_)(part);
    } catch (...) {
      parts_[part].failure = std::current_exception();
    }
  }

  alignas(64) std::atomic<Ticket> ticket_ = 0;
  const FunctionRef<void(int)>* body_ = nullptr;
  std::uint64_t float_mode_ = 0;
  std::atomic<int> callers_core_ = -1;
  std::array<Part, kMaxThreads> parts_;
};

/// Workers are numbered from 1. In the first lane each takes the part of its own number, and so
/// finds its data where it left it. In the others, idle workers take whatever is left.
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

  /// Calls `body` for each part in [0, parts). Returns false, having done nothing, if other callers
  /// leave no core to spare.
  bool try_run(int parts, FunctionRef<void(int)> body) {
    const int threads = thread_count();
    const int cores = std::max(threads, default_threads());
    unsigned busy = busy_lanes_.load(std::memory_order_relaxed);
    int index = 0;
    do {
      index = std::countr_one(busy);
      if (index >= kLanes || 2 * (std::popcount(busy) + 1) > cores) return false;
    } while (
        !busy_lanes_.compare_exchange_weak(busy, busy | 1U << index, std::memory_order_acquire));

    Lane& lane = lanes_[index];
    has_shared = true;
    const int reach = index == 0 ? parts : std::min(cores, parts * (index + 1));
    start_workers(reach);
    const Lane::Ticket ticket = lane.post(parts, body);
    wake_followers(0, reach);
    in_parallel_work = true;
    const std::exception_ptr failure = lane.finish(ticket);
    in_parallel_work = false;
    busy_lanes_.fetch_and(~(1U << index), std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  /// Waking a thread takes microseconds, so each wakes only a few, which wake the next.
  static constexpr int kFollowers = 4;

  struct alignas(64) Bed {
    std::atomic<int> is_asleep = 0;
  };

  void start_workers(int threads) {
    int number = threads_started_.load(std::memory_order_relaxed);
    while (number < threads && !threads_started_.compare_exchange_weak(number, threads)) {
    }
    if (number >= threads) return;
    // Workers inherit this mask, which leaves signals to the program's own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      for (; number < threads; ++number) std::thread([this, number] { work(number); }).detach();
    } catch (const std::system_error&) {
      threads_started_ = kMaxThreads;  // Callers do the parts that have no worker.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void wake_followers(int leader, int reach) {
    const int first = leader * kFollowers + 1;
    for (int worker = first; worker < std::min(reach, first + kFollowers); ++worker) {
      std::atomic<int>& is_asleep = beds_[worker].is_asleep;
      if (is_asleep.load() != 0 && is_asleep.exchange(0) != 0) is_asleep.notify_one();
    }
  }

  /// The system tends to wake a thread on its waker's core, and can leave the two there for
  /// seconds.
  static void keep_off(int core) {
    constexpr std::int64_t kMillisecondsBetweenMoves = 4;
    thread_local std::int64_t next_move = 0;
    if (core < 0 || core != current_core() || coarse_milliseconds() < next_move) return;
    next_move = coarse_milliseconds() + kMillisecondsBetweenMoves;
    leave_core(core);
  }

  /// Looks at the jobs that were posted since those `seen`. Returns whether one wanted the worker.
  bool serve(int worker, std::array<Lane::Ticket, kLanes>& seen) {
    bool is_wanted = false;
    for (int index = 0; index < kLanes; ++index) {
      const Lane::Ticket ticket = lanes_[index].ticket();
      if (std::exchange(seen[index], ticket) == ticket) continue;
      const int parts = Lane::parts_of(ticket);
      const int reach = std::min(kMaxThreads, parts * (index + 1));
      if (worker >= reach) continue;
      is_wanted = true;
      wake_followers(worker, reach);
      keep_off(lanes_[index].callers_core());
      if (index == 0) lanes_[0].try_part(ticket, worker);
      for (int i = 1; index > 0 && i < parts; ++i) {
        lanes_[index].try_part(ticket, 1 + (worker + i) % (parts - 1));
      }
    }
    return is_wanted;
  }

  void sleep(int worker, const std::array<Lane::Ticket, kLanes>& seen) {
    std::atomic<int>& is_asleep = beds_[worker].is_asleep;
    is_asleep = 1;
    const auto is_seen = [](const Lane& lane, Lane::Ticket ticket) {
      return lane.ticket() == ticket;
    };
    if (std::equal(lanes_.begin(), lanes_.end(), seen.begin(), is_seen)) is_asleep.wait(1);
    is_asleep = 0;
  }

  [[noreturn]] void work(int worker) {
    constexpr auto kNever = std::chrono::steady_clock::time_point::max();
    in_parallel_work = true;
    std::array<Lane::Ticket, kLanes> seen = {};
    auto sleep_at = kNever;
    for (unsigned spins = 1;; ++spins) {
      if (serve(worker, seen)) {
        sleep_at = kNever;
        spins = 0;
        continue;
      }
      relax_processor();
      if (spins % kSpinsPerYield != 0) continue;
      std::this_thread::yield();
      const auto now = std::chrono::steady_clock::now();
      sleep_at = std::min(sleep_at, now + kSpinBeforeSleep);
      if (now >= sleep_at) sleep(worker, seen);
    }
  }

  std::array<Lane, kLanes> lanes_;
  std::array<Bed, kMaxThreads> beds_;
  alignas(64) std::atomic<unsigned> busy_lanes_ = 0;
  std::atomic<int> threads_started_ = 1;  // The first is the caller.
};

int count_parts(std::int64_t count, double nanos_each) {
  if (count < 2) return 1;
  return static_cast<int>(
      std::min<std::int64_t>(count, threads_for(static_cast<double>(count) * nanos_each)));
}

}  // namespace

int thread_count() {
  if (in_parallel_work) return 1;
  const int limit = thread_limit > 0 ? thread_limit : thread_share.load(std::memory_order_relaxed);
  return std::min(limit > 0 ? limit : default_threads(), kMaxThreads);
}

int threads_for(double nanos) {
  const double least = has_shared ? kMinNanosOnceShared : kMinNanosPerPart;
  if (!(nanos >= 2 * least)) return 1;
  return static_cast<int>(std::min(
      {nanos / least, std::sqrt(nanos / kNanosPerThread), static_cast<double>(thread_count())}));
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
