#pragma once

#include <memory>
#include <utility>

#include "exec/watch.h"

namespace suiro {

class PlanCache;

/// The run that this thread is in, for the kernels that wait or that run other parts of the graph.
class CurrentRun {
 public:
  /// Both must outlive it.
  CurrentRun(Watch& watch, const std::shared_ptr<PlanCache>& plans)
      : watch_(watch), plans_(plans), outer_(std::exchange(innermost(), this)) {}
  CurrentRun(const CurrentRun&) = delete;
  CurrentRun& operator=(const CurrentRun&) = delete;
  ~CurrentRun() { innermost() = outer_; }

  static bool exists() { return innermost() != nullptr; }
  static Watch& watch() { return innermost()->watch_; }
  static const std::shared_ptr<PlanCache>& plans() { return innermost()->plans_; }

 private:
  static CurrentRun*& innermost() {
    thread_local CurrentRun* run = nullptr;
    return run;
  }

  Watch& watch_;
  const std::shared_ptr<PlanCache>& plans_;
  CurrentRun* outer_;
};

}  // namespace suiro
