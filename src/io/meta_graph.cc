#include "io/meta_graph.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "graph/flow_context.h"
#include "io/graph_message.h"
#include "io/tensor_name.h"
#include "train/variable_source.h"

namespace suiro {
namespace io {
namespace {

const auto& entries_of(const proto::MetaGraphDef& meta, const std::string& key) {
  const auto found = meta.collection_def().find(key);
  return (found == meta.collection_def().end() ? proto::CollectionDef::default_instance()
                                               : found->second)
      .bytes_list()
      .value();
}

/// `back_prop=False` is all that the nodes of a loop do not tell.
void block_gradients(const proto::WhileContextDef& loop, const ImportedGraph& nodes) {
  if (!loop.back_prop()) {
    const Output pivot = nodes.output(loop.pivot_name());
    if (auto* context = loop_of(detail::context_of(pivot))) context->allows_gradient = false;
  }
  for (const auto& nested : loop.nested_contexts()) {
    if (nested.has_while_ctxt()) block_gradients(nested.while_ctxt(), nodes);
  }
}

/// Throws unless the nodes of all variables are there.
void check_variables(const proto::MetaGraphDef& meta, NodeFinder find) {
  for (const char* key : {"variables", "trainable_variables", "local_variables"}) {
    for (const std::string& bytes : entries_of(meta, key)) {
      proto::VariableDef def;
      formats::parse_message(bytes, def);
      for (const std::string& name : {def.variable_name(), def.initializer_name(),
                                      def.initial_value_name(), def.snapshot_name()}) {
        if (!name.empty()) find(TensorName(name).node);
      }
    }
  }
}

/// Nothing for a list of nodes or of messages.
std::optional<CollectionValues> values_of(const proto::CollectionDef& def) {
  const auto all = [](const auto& list) {
    return std::vector(list.value().begin(), list.value().end());
  };
  if (def.has_bytes_list()) return all(def.bytes_list());
  if (def.has_int64_list()) return all(def.int64_list());
  if (def.has_float_list()) return all(def.float_list());
  return std::nullopt;
}

}  // namespace

Output find_output(NodeFinder find, std::string_view name) {
  const TensorName parts(name);
  return find(parts.node).output(parts.index);
}

Variable variable_from_bytes(std::string_view bytes, bool is_trainable, NodeFinder find,
                             bool is_local) {
  proto::VariableDef def;
  formats::parse_message(bytes, def);
  auto variable = std::make_shared<detail::VariableSource>();
  variable->node = find_output(find, def.variable_name());
  const detail::Node& node = variable->node.op().node();
  if (!variable->node.is_ref() && variable->node.dtype() != DType::kResource) {
    fail(Code::kBadValue, "{} is listed as a variable, but is not one", describe(node));
  }
  variable->held_dtype = node.attrs.get<DType>("dtype");
  variable->trainable = is_trainable || def.trainable();
  variable->is_local = is_local;
  variable->initializer = find(TensorName(def.initializer_name()).node);
  if (!def.initial_value_name().empty()) {
    variable->initial_value = find_output(find, def.initial_value_name());
  } else if (variable->initializer.num_inputs() > 1) {
    variable->initial_value = variable->initializer.input(1);
  }
  if (!def.snapshot_name().empty()) variable->snapshot = find_output(find, def.snapshot_name());
  if (!variable->is_resource()) {
    variable->shared_read = variable->snapshot ? variable->snapshot : variable->node;
  }
  node.graph->add_variable({variable, variable->trainable});
  return detail::VariableSource::wrap(std::move(variable));
}

ImportedGraph import_nodes(const proto::MetaGraphDef& meta, const ImportOptions& options,
                           const ImportStep& finish) {
  return import_graph(meta.graph_def(), meta.meta_info_def().stripped_op_list(), options,
                      [&](const ImportedGraph& nodes) {
                        for (const std::string& bytes : entries_of(meta, "while_context")) {
                          proto::WhileContextDef loop;
                          formats::parse_message(bytes, loop);
                          block_gradients(loop, nodes);
                        }
                        if (finish) finish(nodes);
                      });
}

ImportedGraph import_nodes(std::string_view bytes, const ImportOptions& options, NodeFinder find) {
  proto::MetaGraphDef meta;
  formats::parse_message(bytes, meta);
  return import_nodes(meta, options, [&](const ImportedGraph& /*nodes*/) {
    check_variables(meta, find);
    for (const auto& [key, collection] : meta.collection_def()) {
      // TensorFlow lists these by their keys in a checkpoint, which need not be nodes' names.
      if (key == "saveable_objects") continue;
      for (const std::string& name : collection.node_list().value()) find(TensorName(name).node);
    }
  });
}

std::optional<train::Saver> saver_of(const proto::MetaGraphDef& meta, NodeFinder find) {
  const proto::SaverDef& def = meta.saver_def();
  if (def.restore_op_name().empty()) return std::nullopt;
  return train::Saver(train::SaverNodes{find_output(find, def.filename_tensor_name()),
                                        find_output(find, def.save_tensor_name()),
                                        find(TensorName(def.restore_op_name()).node)},
                      {.max_to_keep = def.max_to_keep(),
                       .keep_checkpoint_every_n_hours = def.keep_checkpoint_every_n_hours(),
                       .sharded = def.sharded(),
                       .version = def.version() == proto::SaverDef::V2 ? 2 : 1});
}

MetaGraph import_meta_graph(const proto::MetaGraphDef& meta, const ImportOptions& options) {
  MetaGraph result{import_nodes(meta, options, [&](const ImportedGraph& nodes) {
    const auto find = [&](std::string_view name) { return nodes.operation(name); };
    check_variables(meta, find);
    saver_of(meta, find);
  })};
  const auto find = [&](std::string_view name) { return result.nodes.operation(name); };
  const auto& listed = entries_of(meta, "trainable_variables");
  const std::set<std::string_view> trainable(listed.begin(), listed.end());
  for (const std::string& bytes : entries_of(meta, "variables")) {
    result.variables.push_back(variable_from_bytes(bytes, trainable.contains(bytes), find));
  }
  const auto& globals = entries_of(meta, "variables");
  for (const std::string& bytes : entries_of(meta, "local_variables")) {
    if (std::find(globals.begin(), globals.end(), bytes) != globals.end()) continue;
    variable_from_bytes(bytes, false, find, /*is_local=*/true);
  }
  for (const auto& [key, collection] : meta.collection_def()) {
    if (auto values = values_of(collection)) result.values[key] = std::move(*values);
    const auto& names = collection.node_list().value();
    if (!names.empty()) result.collections[key].assign(names.begin(), names.end());
  }
  result.saver = saver_of(meta, find);
  if (!result.saver && !result.variables.empty()) result.saver.emplace(result.variables);
  return result;
}

}  // namespace io

MetaGraph import_meta_graph(const std::string& path, const ImportOptions& options) {
  proto::MetaGraphDef meta;
  formats::read_message(path, meta);
  return io::import_meta_graph(meta, options);
}

}  // namespace suiro
