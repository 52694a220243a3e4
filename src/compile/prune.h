#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "graph/node.h"
#include "suiro/session.h"

namespace suiro {

/// The nodes that a run needs. Finding them takes time in proportion to their number, however large
/// the graph is.
class Subgraph {
 public:
  /// Throws, naming them all, if it needs ops that cannot run or placeholders that are not fed.
  Subgraph(std::span<const Fetch> fetches, std::span<const Output> feeds);

  /// Each after those it depends on, but for loops' back edges.
  const std::vector<detail::Node*>& nodes() const { return nodes_; }
  /// The position in nodes(), or -1.
  int index_of(const detail::Node& node) const;
  /// The position in the feeds, or -1.
  int feed_index(Output output) const;

  /// Calls `visit` on each node that must run before `node`, but for a loop's back edge.
  template <class Visit>
  void for_each_dependency(const detail::Node& node, const Visit& visit) const {
    for (const Output input : node.inputs) {
      if (feed_index(input) < 0 && !is_back_edge(input)) visit(input.op().node());
    }
    for (detail::Node* dependency : node.control_inputs) visit(*dependency);
  }

  static bool is_back_edge(Output input) {
    return input.op().node().op->role == Role::kNextIteration;
  }

 private:
  void add_with_dependencies(detail::Node& root, std::vector<detail::Node*>& roots);
  void require_ops_supported() const;
  void require_placeholders_fed() const;

  std::vector<detail::Node*> nodes_;
  std::unordered_map<const detail::Node*, int> indices_;
  std::unordered_map<std::int64_t, int> feeds_;
};

}  // namespace suiro
