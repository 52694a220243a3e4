// Reading MetaGraphs and SavedModels, for both languages. Messages cross to the bindings as bytes.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/function_ref.h"
#include "io/graph_message.h"
#include "suiro/saved_model.h"

namespace suiro {

namespace proto {
class MetaGraphDef;
}

namespace io {

/// Gives the node that a file calls by some name, or throws.
using NodeFinder = FunctionRef<Operation(std::string_view)>;

Output find_output(NodeFinder find, std::string_view name);

/// Adds the variable that a VariableDef describes to its graph's list.
Variable variable_from_bytes(std::string_view bytes, bool is_trainable, NodeFinder find,
                             bool is_local = false);

/// Just the nodes.
ImportedGraph import_nodes(const proto::MetaGraphDef& meta, const ImportOptions& options,
                           const ImportStep& finish);
/// It adds none unless `find` then finds all that the collections name.
ImportedGraph import_nodes(std::string_view bytes, const ImportOptions& options, NodeFinder find);
MetaGraph import_meta_graph(const proto::MetaGraphDef& meta, const ImportOptions& options);
/// Nothing if `meta` names none.
std::optional<train::Saver> saver_of(const proto::MetaGraphDef& meta, NodeFinder find);

/// The conds and loops that TensorFlow needs to differentiate the nodes of `graph`.
void add_flow_contexts(const Graph& graph, proto::MetaGraphDef& meta);

/// The bytes of the MetaGraphDef with just those tags.
std::string read_saved_model(const std::string& folder, const std::set<std::string>& tags);
/// Restores the variables of the model whose MetaGraphDef is `bytes`, and runs its init op.
void start_saved_model(std::string_view bytes, const std::string& folder, NodeFinder find,
                       Session& session);

}  // namespace io
}  // namespace suiro
