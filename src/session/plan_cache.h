#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/mutex.h"
#include "device/planner.h"
#include "exec/executor.h"
#include "exec/resources.h"
#include "suiro/session.h"

namespace suiro {

/// The plans of one session, and the resources that they point to. A set of fetches and feeds
/// first gets a generic plan; once it repeats with the same feed shapes and flags, it gets a plan
/// optimised for those. One that is worth a GPU gets one plan for all shapes instead. The least
/// recently used plans are dropped. Thread-safe: while one thread makes a plan, others go on
/// running.
class PlanCache {
  struct Variant;

 public:
  /// An executor that one run has to itself.
  struct Lease {
    std::shared_ptr<Variant> variant;
    std::unique_ptr<Executor> executor;
  };

  enum class Kind : std::uint8_t {
    kFastest,
    /// For a dataset's function, whose results go on to other work of the CPU's.
    kOnCpu,
    /// On the CPU, with a step for each node, however often the run has repeated.
    kGeneric,
  };

  PlanCache(Graph graph, bool optimize, const GpuOptions& gpu);
  ~PlanCache();

  const Graph& graph() const { return graph_; }

  Lease acquire(std::span<const Fetch> fetches, std::span<const Feed> feeds, Kind kind);
  /// The plan that such a run gets once it has repeated, as text. No later run is affected.
  std::string describe(std::span<const Fetch> fetches, std::span<const Feed> feeds);
  /// Keeps the executor of a run that succeeded for the next.
  void give_back(Lease lease);
  /// The handle of the variable that `node` declares.
  Tensor variable(const detail::Node& node);
  /// Call it before any run. Variables and other named state are then the server's.
  void join(const std::shared_ptr<Containers>& server) { resources_.join(server); }
  /// Null unless it has joined one.
  const std::shared_ptr<Containers>& server() const { return resources_.server(); }

 private:
  struct Entry;

  void drop_outdated_plans();
  /// These two let go of `lock` while they make a plan.
  std::shared_ptr<Entry> entry_for(std::span<const Fetch> fetches, std::span<const Feed> feeds,
                                   std::unique_lock<Mutex>& lock);
  std::shared_ptr<Variant> variant_for(Entry& entry, std::span<const Feed> feeds,
                                       std::unique_lock<Mutex>& lock);
  const std::shared_ptr<Entry>* find_entry(std::span<const Fetch> fetches,
                                           std::span<const Feed> feeds);
  Program lower_entry(const Entry& entry);
  bool uses_gpu(Entry& entry, std::span<const Feed> feeds);
  std::optional<Program> plan_for_gpu(const Entry& entry, std::span<const Feed> feeds);

  Graph graph_;
  bool optimize_;
  device::Planner gpu_;
  int gpu_plans_ = 0;
  Mutex mutex_;
  /// The graph's lock guards its look-ups.
  Resources resources_;
  std::uint64_t graph_edits_ = 0;
  std::uint64_t shape_changes_ = 0;
  /// The most recently used first.
  std::list<std::shared_ptr<Entry>> entries_;
  std::unordered_multimap<std::uint64_t, std::list<std::shared_ptr<Entry>>::iterator> by_hash_;
};

}  // namespace suiro
