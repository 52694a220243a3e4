#pragma once

#include <memory>
#include <utility>

#include "exec/watch.h"

namespace suiro {

class PlanCache;
class RandomStreams;

/// The run that this thread is in, for the kernels that wait or that run other parts of the graph.
class CurrentRun {
 public:
  /// All must outlive it.
  CurrentRun(Watch& watch, const std::shared_ptr<PlanCache>& plans,
             const std::shared_ptr<RandomStreams>* streams = nullptr)
      : watch_(watch), plans_(plans), streams_(streams), outer_(std::exchange(innermost(), this)) {}
  /// Joins a run of another thread's.
  CurrentRun(Watch& watch, const CurrentRun& run) : CurrentRun(watch, run.plans_, run.streams_) {}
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
  static CurrentRun*& innermost() {
    thread_local CurrentRun* run = nullptr;
    return run;
  }

  Watch& watch_;
  const std::shared_ptr<PlanCache>& plans_;
  const std::shared_ptr<RandomStreams>* streams_;
  CurrentRun* outer_;
};

}  // namespace suiro
