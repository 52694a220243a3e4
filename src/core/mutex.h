// The library's locks. Unlike the standard ones, they can be used in a forked child, whatever
// other threads were doing. They may be taken in any order as far as forks go.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "core/fork.h"

namespace suiro {

/// A standard mutex that blocks forks while it is held. See block_forks() for what that forbids.
template <class Standard>
class ForkSafe {
 public:
  void lock() {
    block_forks();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    allow_forks();
  }
  void lock_shared() {
    block_forks();
    mutex_.lock_shared();
  }
  void unlock_shared() {
    mutex_.unlock_shared();
    allow_forks();
  }

 private:
  Standard mutex_;
};

using Mutex = ForkSafe<std::mutex>;
using RecursiveMutex = ForkSafe<std::recursive_mutex>;
using SharedMutex = ForkSafe<std::shared_mutex>;

/// Every call needs its Mutex held. A wait may end for no reason.
class ConditionVariable {
 public:
  ~ConditionVariable() { forget_lost_waiters(); }

  void notify_all() {
    forget_lost_waiters();
    if (waiters_ > 0) standard_.notify_all();
  }
  void wait_for(std::unique_lock<Mutex>& lock, std::chrono::microseconds time) {
    forget_lost_waiters();
    ++waiters_;
    standard_.wait_for(lock, time);
    --waiters_;
  }
  void wait(std::unique_lock<Mutex>& lock) { wait_for(lock, std::chrono::hours(1)); }

 private:
  /// The C library would wait for them to wake, even in the destructor.
  void forget_lost_waiters() {
    if (generation_ == fork_generation()) return;
    std::construct_at(&standard_);
    waiters_ = 0;
    generation_ = fork_generation();
  }

  std::condition_variable_any standard_;
  int waiters_ = 0;
  std::uint64_t generation_ = fork_generation();
};

/// A lock whose holder may wait or call Python, and which therefore does not block forks. A child
/// takes it from a holder that stayed behind, so the holder must mark what it leaves half done.
class Turn {
 public:
  bool try_lock() {
    std::uint64_t holder = holder_;
    return (holder == 0 || was_lost_in_fork(holder)) &&
           holder_.compare_exchange_strong(holder, thread_serial());
  }
  /// May give up sooner.
  bool try_lock_for(std::chrono::microseconds time) {
    std::unique_lock lock(mutex_);
    ++waiters_;
    const bool is_taken = try_lock() || (is_free_.wait_for(lock, time), try_lock());
    --waiters_;
    return is_taken;
  }
  void lock() {
    while (!try_lock_for(std::chrono::hours(1))) {
    }
  }
  void unlock() {
    holder_ = 0;
    if (waiters_ == 0) return;
    const std::lock_guard lock(mutex_);
    is_free_.notify_all();
  }

 private:
  std::atomic<std::uint64_t> holder_ = 0;
  std::atomic<int> waiters_ = 0;
  Mutex mutex_;
  ConditionVariable is_free_;
};

}  // namespace suiro
