// Single nodes to and from NodeDefs.
#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>

#include "formats/proto/graph.pb.h"
#include "graph/node.h"

namespace suiro::io {

/// What the nodes of one GraphDef have in common.
struct NodeSource {
  int producer = 0;
  /// The signatures that a MetaGraph lists, from which unknown ops get their outputs' types.
  std::unordered_map<std::string_view, const proto::OpDef*> signatures;
  const proto::FunctionDefLibrary* library = nullptr;
  /// A copy of `library`, made once a node that calls into it is kept as it is.
  std::shared_ptr<const proto::FunctionDefLibrary> kept_library;
  /// A node whose shapes do not fit may be in a branch that is never taken, so a run reports it.
  bool defers_shape_errors = false;
  /// False makes a node that cannot run an error at once.
  bool keeps_unsupported = true;
};

/// Gives `node`, which has its name and inputs, the op and attrs of `def`, and adds it to its
/// graph. `outputs_used` is how many outputs the file's other nodes expect of it.
detail::Node& add_node_from(const proto::NodeDef& def, detail::Node node, std::int64_t outputs_used,
                            NodeSource& source);
/// Adds the shapes that `def` records to those of `node`, where they agree.
void apply_recorded_shapes(const proto::NodeDef& def, detail::Node& node);

void node_to_proto(const detail::Node& node, bool add_shapes, proto::NodeDef& def);
/// The functions that `node` may call, or null.
const proto::FunctionDefLibrary* library_of(const detail::Node& node);

}  // namespace suiro::io
