#pragma once

#include <memory>
#include <utility>

#include "exec/watch.h"
#include "ops/forerunner.h"

namespace suiro {

class PlanCache;
class RandomStreams;

/// The run that this thread is in, for the kernels that wait or that run other parts of the graph.
class CurrentRun {
 public:
  /// All must outlive it.
  CurrentRun(Watch& watch, const std::shared_ptr<PlanCache>& plans,
             const std::shared_ptr<RandomStreams>* streams = nullptr)
      : CurrentRun(watch, plans, streams, streams != nullptr ? Forerunner::current() : nullptr) {}
  /// Joins a run of another thread's.
  CurrentRun(Watch& watch, const CurrentRun& run)
      : CurrentRun(watch, run.plans_, run.streams_, run.forerunner_) {}
  CurrentRun(const CurrentRun&) = delete;
  CurrentRun& operator=(const CurrentRun&) = delete;
  ~CurrentRun() { innermost() = outer_; }

  static bool exists() { return innermost() != nullptr; }
  static const CurrentRun& get() { return *innermost(); }
  static Watch& watch() { return innermost()->watch_; }
  static const std::shared_ptr<PlanCache>& plans() { return innermost()->plans_; }
  /// Null unless a dataset is being read.
  static const std::shared_ptr<RandomStreams>* streams() {
    return exists() ? innermost()->streams_ : nullptr;
  }

 private:
  CurrentRun(Watch& watch, const std::shared_ptr<PlanCache>& plans,
             const std::shared_ptr<RandomStreams>* streams, Forerunner* forerunner)
      : watch_(watch),
        plans_(plans),
        streams_(streams),
        forerunner_(forerunner),
        forerunner_scope_(forerunner),
        outer_(std::exchange(innermost(), this)) {}

  static CurrentRun*& innermost() {
    thread_local CurrentRun* run = nullptr;
    return run;
  }

  Watch& watch_;
  const std::shared_ptr<PlanCache>& plans_;
  const std::shared_ptr<RandomStreams>* streams_;
  Forerunner* forerunner_;
  Forerunner::Scope forerunner_scope_;
  CurrentRun* outer_;
};

}  // namespace suiro
