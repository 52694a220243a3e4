// A GraphDef with its function calls inlined, and its If, Case and While nodes spelt out with
// Switch and Merge. The node that was a call becomes an IdentityN of the results.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "formats/proto/graph.pb.h"

namespace suiro::io {

struct FlatNode {
  std::string name;
  std::vector<std::string> inputs;
  /// Gives the op, the device and the attrs.
  const proto::NodeDef* def = nullptr;
  bool is_inlined = false;
};

struct FlatGraph {
  std::vector<FlatNode> nodes;
  /// The defs that are not in the GraphDef.
  std::deque<proto::NodeDef> made;
};

/// The result refers to `graph`. A call that cannot be inlined, as a recursive one, is left alone.
FlatGraph flatten(const proto::GraphDef& graph);

}  // namespace suiro::io
