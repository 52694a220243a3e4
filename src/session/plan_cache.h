#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/mutex.h"
#include "exec/executor.h"
#include "exec/resources.h"
#include "suiro/session.h"

namespace suiro {

/// The plans of one session, and the resources that they point to. A set of fetches and feeds
/// first gets a generic plan; once it repeats with the same feed shapes and flags, it gets a plan
/// optimised for those. The least recently used plans are dropped. Thread-safe.
class PlanCache {
  struct Variant;

 public:
  /// An executor that one run has to itself.
  struct Lease {
    std::shared_ptr<Variant> variant;
    std::unique_ptr<Executor> executor;
  };

  PlanCache(Graph graph, bool optimize);
  ~PlanCache();

  const Graph& graph() const { return graph_; }

  /// With `generic`, the plan has a step for each node, however often the run has repeated.
  Lease acquire(std::span<const Fetch> fetches, std::span<const Feed> feeds, bool generic = false);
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
  Entry& entry_for(std::span<const Fetch> fetches, std::span<const Feed> feeds);
  Program lower_entry(const Entry& entry);
  const std::shared_ptr<Variant>& variant_for(Entry& entry, std::span<const Feed> feeds);

  Graph graph_;
  bool optimize_;
  Mutex mutex_;
  Resources resources_;
  std::uint64_t graph_edits_ = 0;
  std::uint64_t shape_changes_ = 0;
  /// The most recently used first.
  std::list<Entry> entries_;
  std::unordered_multimap<std::uint64_t, std::list<Entry>::iterator> by_hash_;
};

}  // namespace suiro
