// Lets the rest of a run go on while one of its steps waits. A run takes its steps in order, on
// the caller's thread, until one is seen to wait. From then on one thread at a time leads: it takes
// the first step that Precedence allows, and passes the lead to another if that step waits too.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <exception>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/mutex.h"
#include "exec/current_run.h"
#include "exec/precedence.h"
#include "exec/watchdog.h"

namespace suiro {

/// Belongs to one Executor.
class Overtaker final : Watched {
 public:
  /// The executor's side of one run.
  struct Steps {
    /// Takes a step and releases nothing. Returns the step that the next one in order follows.
    FunctionRef<std::size_t(std::size_t at, std::uint64_t dying_inputs, bool is_caller)> take;
    FunctionRef<void(std::span<const ValueId>)> release;
  };

  /// Whether step `at` may wait while there is more to do, and so must be taken through take().
  static bool must_watch(const Plan& plan, std::size_t at);
  /// Tells the run that this thread's step is about to wait on a queue. Other waits are found
  /// later, by the thread's idleness. No Mutex may be held.
  static void report_queue_wait();

  explicit Overtaker(const Plan& plan);
  Overtaker(const Overtaker&) = delete;
  Overtaker& operator=(const Overtaker&) = delete;
  ~Overtaker();

  /// Takes step `at`, all earlier ones being done. If it is overtaken, this takes all the rest too,
  /// and returns true. No other thread is left in the run either way.
  bool take(std::size_t at, const Steps& steps);

 private:
  using Clock = std::chrono::steady_clock;
  using Gain = Precedence::Gain;
  using Lock = std::unique_lock<Mutex>;

  enum class Progress : std::uint8_t { kPending, kRunning, kDone };

  struct Outcome {
    int last;
    std::exception_ptr error;
    bool was_overtaken;
  };

  /// What the watchdog has seen of the leader's step.
  struct Sighting {
    std::uint64_t ticket = 0;
    Clock::time_point first;
    Clock::time_point last_busy;
    Clock::duration busy_time;
  };

  Outcome attempt(int at, std::uint64_t dying_inputs, bool is_caller);
  bool look() override;
  /// Takes the lead from the step that has `ticket`, if that is still running and gains enough.
  void overtake(std::uint64_t ticket, Gain least);
  void help();
  void lead(Lock& lock, bool is_caller);
  void wait_for_helpers(Lock& lock);

  bool are_done(std::span<const int> vertices, int but = -1) const;
  bool is_behind_running_step(const Step& step) const;
  int next_step();
  std::uint64_t dying_inputs_of(int at) const;
  void finish(int at, const Outcome& outcome);
  void stop(const std::exception_ptr& error);

  const Plan& plan_;

  // The run, as take() found it.
  const Steps* steps_ = nullptr;
  const CurrentRun* run_ = nullptr;
  Watch* watch_ = nullptr;
  int threads_ = 0;

  /// Not 0 while the leader is in a step that may wait. Whoever clears it has the lead.
  std::atomic<std::uint64_t> ticket_ = 0;
  std::atomic<std::uint64_t> tickets_given_ = 0;
  std::atomic<int> watched_step_ = 0;
  std::atomic<std::uint64_t> watched_thread_ = 0;
  std::atomic<clockid_t> watched_clock_ = {};
  Sighting sighting_;

  Mutex mutex_;
  ConditionVariable changed_;
  std::optional<Precedence> precedence_;
  std::unordered_map<int, Gain> gains_;
  /// For each vertex; empty while the run is in order.
  std::vector<Progress> progress_;
  std::vector<int> running_;
  /// No earlier step can start until one that was overtaken ends.
  int cursor_ = 0;
  int helpers_ = 0;
  std::uint64_t helpers_generation_ = 0;
  bool has_leader_ = false;
  bool is_caller_idle_ = false;
  std::exception_ptr error_;
};

}  // namespace suiro
