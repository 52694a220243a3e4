// The order of a run. First come the fetches that depend on no write to a variable, then all the
// rest; within each part, nodes run in the order that they were made. A gradient, though, goes
// before the writes that would change what its forward node read. A loop counts as one node.
#pragma once

#include <span>
#include <vector>

#include "compile/prune.h"

namespace suiro {

/// A node, or a whole loop.
struct Unit {
  detail::Node* node = nullptr;
  int frame = -1;  ///< If there is no node.
};

/// The nodes of one loop, from its Enters to its Exits, or those outside all loops.
struct Frame {
  int parent = -1;
  detail::Node* first_enter = nullptr;
  /// In the order that they run.
  std::vector<Unit> units;
};

/// The frames of `subgraph`, the outermost first. They are found from the nodes alone, so it does
/// not matter who built the graph.
std::vector<Frame> order_nodes(const Subgraph& subgraph, std::span<const Fetch> fetches);

}  // namespace suiro
