// What MetaGraphs and the bindings need of GraphDefs, beyond their public face.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "suiro/graph_def.h"

namespace suiro {

namespace proto {
class OpList;
}

namespace io {

/// The last step of an import. It must keep no handle to a node if it throws.
using ImportStep = std::function<void(const ImportedGraph&)>;

/// `signatures` describes the ops that the graph uses. If it throws, or `finish` does, none of the
/// nodes stays.
ImportedGraph import_graph(const proto::GraphDef& graph, const proto::OpList& signatures,
                           const ImportOptions& options, const ImportStep& finish = {});
ImportedGraph import_graph(const GraphDef& graph, const ImportOptions& options,
                           const ImportStep& finish);

void graph_to_proto(const Graph& graph, bool add_shapes, proto::GraphDef& message);
/// The bytes of the NodeDef.
std::string node_bytes(Operation op);
Tensor tensor_from_bytes(std::string_view bytes);

/// The names of the nodes that are variables.
std::vector<std::string> variable_names(const GraphDef& graph_def);
/// The part of `graph_def` that `outputs` need, with constants for the variables in `values`.
/// Throws if a node of it writes to one of them.
GraphDef with_constants(const GraphDef& graph_def, const std::map<std::string, Tensor>& values,
                        const std::vector<std::string>& outputs);

}  // namespace io
}  // namespace suiro
