// The way from a checked request to an executor, past whatever instruments are looking on.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <vector>

#include "core/mutex.h"
#include "exec/executor.h"
#include "suiro/session.h"

namespace suiro {

class PlanCache;

struct RunRequest {
  PlanCache& plans;
  std::span<const Fetch> fetches;
  std::span<const Feed> feeds;
  Watch& watch;
  /// It is a dataset's function, so its results go on to another part of the graph.
  bool is_function = false;
  /// If these are `feeds`, the run may take their values, and so work in place.
  std::span<Feed> spare_feeds = {};
};

/// Something that looks at runs, on any number of threads at once.
class Instrument {
 public:
  virtual ~Instrument() = default;

  /// Whether runs must take the generic plan, in which each node is a step.
  virtual bool needs_generic_plan() const { return false; }
  /// What follows this run's steps, or null. It is destroyed when the run ends, before the
  /// arguments and this are. Finding or making `plan` began at `start`.
  virtual std::unique_ptr<StepObserver> observe(const RunRequest& run,
                                                const std::shared_ptr<const Plan>& plan,
                                                std::chrono::steady_clock::time_point start) = 0;
};

/// From the first call to the second, `instrument` observes each run that starts in the process.
void install(std::shared_ptr<Instrument> instrument);
void uninstall(const Instrument& instrument);

/// Guards what instruments share between threads. Its holder must take no other lock, and so must
/// not make or free a tensor.
std::unique_lock<Mutex> lock_instruments();

/// The values of the fetches that have one. `instrument`, if any, observes this run alone.
std::vector<Tensor> run_plan(const RunRequest& run, Instrument* instrument = nullptr);

}  // namespace suiro
