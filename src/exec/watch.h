#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

#include "core/fail.h"
#include "core/machine.h"

namespace suiro {

/// Decides when a run must stop early.
class Watch {
 public:
  Watch(const std::atomic<bool>& closed, std::chrono::milliseconds timeout,
        const std::function<void()>& poll)
      : closed_(closed),
        poll_(poll),
        timeout_(timeout.count()),
        start_(timeout_ > 0 ? exact_milliseconds() : 0) {}

  /// For another thread that takes part in the run. `outer` must outlive it.
  static Watch following(const Watch& outer) { return Watch(&outer); }

  /// From the first call to the second, checks fail, and so do those of its followers. Any thread
  /// may make the first.
  void interrupt() { ++interruptions_; }
  void end_interruption() { --interruptions_; }

  /// Throws if the session is closed, the time is up or the caller's poll throws.
  void check() {
    const std::int64_t now = coarse_milliseconds();
    if (now == last_check_) return;
    if (last_check_ == 0) next_poll_ = now + kPollInterval;
    last_check_ = now;
    if (closed_.load(std::memory_order_relaxed)) {
      fail(Code::kCancelled, "the session was closed during the run");
    }
    for (const Watch* watch = this; watch != nullptr; watch = watch->outer_) {
      if (watch->interruptions_ > 0) fail(Code::kCancelled, "another op of the run failed");
    }
    if (timeout_ > 0 && now - start_ > timeout_) {
      fail(Code::kDeadlineExceeded, "the run was stopped at its time limit of {} ms", timeout_);
    }
    if (outer_ == nullptr && poll_ && now >= next_poll_) {
      next_poll_ = now + kPollInterval;
      poll_();
    }
  }

  /// How long the run has been blocked on queues, iterators and readers.
  std::chrono::nanoseconds waited() const { return waited_; }
  void add_wait(std::chrono::nanoseconds time) { waited_ += time; }

 private:
  static constexpr std::int64_t kPollInterval = 50;

  explicit Watch(const Watch* outer)
      : closed_(outer->closed_),
        poll_(outer->poll_),
        timeout_(outer->timeout_),
        start_(outer->start_),
        outer_(outer) {}

  const std::atomic<bool>& closed_;
  const std::function<void()>& poll_;
  std::int64_t timeout_;
  std::int64_t start_;
  const Watch* outer_ = nullptr;
  std::atomic<int> interruptions_ = 0;
  std::int64_t last_check_ = 0;
  std::int64_t next_poll_ = 0;
  std::chrono::nanoseconds waited_{0};
};

/// Counts its life as time that the run spent blocked.
class Waiting {
 public:
  explicit Waiting(Watch& watch) : watch_(watch) {}
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { watch_.add_wait(std::chrono::steady_clock::now() - start_); }

 private:
  Watch& watch_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace suiro
