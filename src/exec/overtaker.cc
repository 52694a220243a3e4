#include "exec/overtaker.h"

#include <pthread.h>

#include <algorithm>
#include <thread>

#include "core/parallel.h"
#include "ops/waiting_op.h"

namespace suiro {
namespace {

// A step that only computes keeps its place in the order, and one that is idle does not for long.
constexpr std::chrono::milliseconds kIdlePatience{50};
// A step may also wait by spinning.
constexpr std::chrono::seconds kBusyPatience{2};
// A thread is idle if it runs for less than this part of the time, which allows for polling.
constexpr int kIdleShare = 8;
constexpr std::chrono::milliseconds kCallerCheckInterval{20};

/// The watched step that this thread is in.
struct Attempt {
  Overtaker* overtaker = nullptr;
  std::uint64_t ticket = 0;
  const Attempt* outer = nullptr;
};
thread_local const Attempt* innermost_attempt = nullptr;

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

bool Overtaker::must_watch(const Plan& plan, std::size_t at) {
  const std::vector<Step>& steps = plan.program.steps;
  return may_wait(steps[at]) && at + 1 < steps.size() && steps[at + 1].kind != StepKind::kResult;
}

void Overtaker::report_queue_wait() {
  for (const Attempt* attempt = innermost_attempt; attempt != nullptr; attempt = attempt->outer) {
    attempt->overtaker->overtake(attempt->ticket, Gain::kQueueWork);
  }
}

Overtaker::Overtaker(const Plan& plan) : plan_(plan) { start_watching(*this); }
Overtaker::~Overtaker() { stop_watching(*this); }

bool Overtaker::take(std::size_t at, const Steps& steps) {
  steps_ = &steps;
  run_ = &CurrentRun::get();
  watch_ = &CurrentRun::watch();
  threads_ = thread_count();
  const Outcome outcome = attempt(static_cast<int>(at), plan_.steps[at].dying_inputs, true);
  if (!outcome.was_overtaken) [[likely]] {
    if (outcome.error) std::rethrow_exception(outcome.error);
    return false;
  }

  Lock lock(mutex_);
  finish(static_cast<int>(at), outcome);
  for (lead(lock, true); helpers_ > 0; lead(lock, true)) wait_for_helpers(lock);
  progress_.clear();
  if (!error_) return true;
  watch_->end_interruption();
  std::rethrow_exception(std::exchange(error_, nullptr));
}

Overtaker::Outcome Overtaker::attempt(int at, std::uint64_t dying_inputs, bool is_caller) {
  Attempt watched{this, 0, innermost_attempt};
  if (progress_.empty() || may_wait(plan_.program.steps[at])) {
    clockid_t clock{};
    pthread_getcpuclockid(pthread_self(), &clock);
    watched.ticket = tickets_given_.load(std::memory_order_relaxed) + 1;
    tickets_given_.store(watched.ticket, std::memory_order_relaxed);
    watched_clock_.store(clock, std::memory_order_relaxed);
    watched_thread_.store(thread_serial(), std::memory_order_relaxed);
    watched_step_.store(at, std::memory_order_relaxed);
    ticket_ = watched.ticket;
    innermost_attempt = &watched;
    rouse_watchdog();
  }
  Outcome outcome{at};
  try {
    CurrentRun::watch().check();
    outcome.last = static_cast<int>(steps_->take(at, dying_inputs, is_caller));
  } catch (...) {
    outcome.error = std::current_exception();
  }
  innermost_attempt = watched.outer;
  outcome.was_overtaken =
      watched.ticket != 0 && !ticket_.compare_exchange_strong(watched.ticket, 0);
  return outcome;
}

bool Overtaker::look() {
  const std::uint64_t ticket = ticket_;
  if (ticket == 0 || was_lost_in_fork(watched_thread_)) {
    const std::uint64_t latest = tickets_given_;
    sighting_.first = {};
    return std::exchange(sighting_.ticket, latest) != latest;
  }
  const Clock::time_point now = Clock::now();
  const Clock::duration busy_time = time_on(watched_clock_);
  if (ticket != sighting_.ticket || sighting_.first == Clock::time_point()) {
    sighting_ = {ticket, now, now, busy_time};
  } else if (kIdleShare * (busy_time - sighting_.busy_time) > now - sighting_.last_busy) {
    sighting_ = {ticket, sighting_.first, now, busy_time};
  }
  if (now - sighting_.last_busy >= kIdlePatience || now - sighting_.first >= kBusyPatience) {
    overtake(ticket, Gain::kOtherWork);
  }
  return true;
}

void Overtaker::overtake(std::uint64_t ticket, Gain least) {
  const std::lock_guard lock(mutex_);
  if (ticket_ != ticket) return;
  const int at = watched_step_;
  std::vector<Progress> progress;
  if (progress_.empty()) {
    try {
      if (!precedence_) precedence_.emplace(plan_);
      if (!gains_.contains(at)) gains_[at] = precedence_->gain_of_overtaking(plan_.program, at);
      if (gains_[at] < least) return;
      progress.resize(precedence_->before.size(), Progress::kPending);
      running_ = {at};
    } catch (const std::bad_alloc&) {
      return;  // The watchdog will try again.
    }
  }
  if (!ticket_.compare_exchange_strong(ticket, 0)) return;
  if (progress_.empty()) {
    progress_ = std::move(progress);
    std::fill_n(progress_.begin(), at, Progress::kDone);
    progress_[at] = Progress::kRunning;
    cursor_ = 0;
  }
  has_leader_ = false;
  if (is_caller_idle_) return changed_.notify_all();
  try {
    std::thread([this] { help(); }).detach();
    ++helpers_;
    helpers_generation_ = fork_generation();
  } catch (const std::exception&) {
    stop(std::make_exception_ptr(Error(
        Code::kResourceExhausted, "cannot start a thread to go on with a run while an op waits")));
  }
}

void Overtaker::help() {
  const ComputeScope compute(threads_);
  Watch watch = Watch::following(*watch_);
  const CurrentRun current(watch, *run_);
  Lock lock(mutex_);
  lead(lock, false);
  --helpers_;
  changed_.notify_all();
}

void Overtaker::lead(Lock& lock, bool is_caller) {
  while (!has_leader_ && !error_ && !is_caller_idle_) {
    const int at = next_step();
    if (at < 0) return;
    has_leader_ = true;
    progress_[at] = Progress::kRunning;
    running_.push_back(at);
    const std::uint64_t dying_inputs = dying_inputs_of(at);
    lock.unlock();
    const Outcome outcome = attempt(at, dying_inputs, is_caller);
    lock.lock();
    finish(at, outcome);
  }
}

void Overtaker::wait_for_helpers(Lock& lock) {
  if (helpers_generation_ != fork_generation()) {
    helpers_ = 0;
    return stop(std::make_exception_ptr(
        Error(Code::kAborted, "the process forked while other threads had parts of this run")));
  }
  is_caller_idle_ = true;
  changed_.wait_for(lock, kCallerCheckInterval);
  is_caller_idle_ = false;
  if (error_) return;
  std::exception_ptr error;
  lock.unlock();
  try {
    watch_->check();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (error) stop(error);
}

bool Overtaker::are_done(std::span<const int> vertices, int but) const {
  // The last is the likeliest not to be.
  return std::all_of(vertices.rbegin(), vertices.rend(), [&](int vertex) {
    return vertex == but || progress_[vertex] == Progress::kDone;
  });
}

/// Such a step would only wait for its turn, and might get it before an earlier one.
bool Overtaker::is_behind_running_step(const Step& step) const {
  if (!may_wait(step) || !step.op->takes_handles) return false;
  const auto use_of = [](const Step& each) {
    const auto* use = each.op->trait<UsesQueue>();
    return use != nullptr ? *use : UsesQueue::kTakes;
  };
  return std::any_of(running_.begin(), running_.end(), [&](int at) {
    const Step& other = plan_.program.steps[at];
    return other.op->takes_handles && other.inputs[0] == step.inputs[0] &&
           use_of(other) == use_of(step);
  });
}

int Overtaker::next_step() {
  for (; cursor_ < std::ssize(plan_.steps); ++cursor_) {
    if (progress_[cursor_] == Progress::kPending && are_done(precedence_->before[cursor_]) &&
        !is_behind_running_step(plan_.program.steps[cursor_])) {
      return cursor_;
    }
    for (const int join : precedence_->joins_after[cursor_]) {
      progress_[join] = are_done(precedence_->before[join]) ? Progress::kDone : Progress::kPending;
    }
  }
  return -1;
}

std::uint64_t Overtaker::dying_inputs_of(int at) const {
  const std::vector<ValueId>& inputs = plan_.program.steps[at].inputs;
  std::uint64_t dying = plan_.steps[at].dying_inputs;
  for (std::size_t i = 0; i < std::min<std::size_t>(inputs.size(), 64); ++i) {
    if (!are_done(precedence_->users[inputs[i]], at)) dying &= ~(std::uint64_t{1} << i);
  }
  return dying;
}

void Overtaker::finish(int at, const Outcome& outcome) {
  std::erase(running_, at);
  if (outcome.was_overtaken) {
    cursor_ = 0;
  } else {
    has_leader_ = false;
  }
  if (outcome.error) return stop(outcome.error);
  if (outcome.last < at) {
    std::fill(&progress_[outcome.last + 1], &progress_[at] + 1, Progress::kPending);
    cursor_ = std::min(cursor_, outcome.last);
    return steps_->release(plan_.steps[at].releases);
  }
  // More than one if a loop was left or skipped.
  for (int step = at; step <= outcome.last; ++step) {
    progress_[step] = Progress::kDone;
    for (const ValueId& id : precedence_->used[step]) {
      if (are_done(precedence_->users[id])) steps_->release({&id, 1});
    }
  }
}

void Overtaker::stop(const std::exception_ptr& error) {
  if (error_) return;
  error_ = error;
  watch_->interrupt();
}

}  // namespace suiro
