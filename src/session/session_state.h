#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include "core/mutex.h"
#include "suiro/session.h"

namespace suiro {

class Containers;
class Instrument;
class PlanCache;

class detail::SessionState {
 public:
  SessionState(Graph graph, const SessionOptions& options);

  /// `instrument`, if any, observes this run alone.
  std::vector<Tensor> run(std::span<const Fetch> fetches, std::span<const Feed> feeds,
                          const RunOptions& options, Instrument* instrument = nullptr);
  std::string describe_plan(std::span<const Fetch> fetches, std::span<const Feed> feeds);
  /// The handle of the variable that `node`, which is in this graph, declares.
  Tensor variable(Operation node);
  /// Call it before any run. Variables and other named state are then the server's.
  void join(const std::shared_ptr<Containers>& server);
  void close();

  const SessionOptions& options() const { return options_; }
  const Graph& graph() const { return graph_; }

  /// Set before any run. Without the check, a feed of another shape than its target declares runs
  /// if the ops accept it, since plans take shapes from feeds and not from the graph.
  bool checks_feed_shapes = true;

 private:
  /// Checks the request. The result keeps the variables alive, even if the session closes.
  std::shared_ptr<PlanCache> admit(std::span<const Fetch> fetches, std::span<const Feed> feeds);

  Graph graph_;
  SessionOptions options_;
  std::atomic<bool> closed_ = false;
  Mutex mutex_;
  std::shared_ptr<PlanCache> plans_;
};

}  // namespace suiro
