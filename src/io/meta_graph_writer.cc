#include "io/meta_graph_writer.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/fail.h"
#include "formats/message_file.h"
#include "formats/proto/meta_graph.pb.h"
#include "graph/graph_state.h"
#include "io/meta_graph.h"
#include "io/other_savers.h"
#include "io/tensor_name.h"
#include "train/variable_source.h"

namespace suiro {
namespace io {
namespace {

/// The collections that are found from the nodes.
constexpr std::array kFlowKeys = {"cond_context", "while_context"};

/// What the names in `scope` start with.
std::string prefix_of_scope(const std::string& scope) {
  return scope.empty() ? scope : scope.substr(0, scope.find_last_not_of('/') + 1) + '/';
}

std::string without_prefix(const std::string& name, const std::string& prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

/// Types stay, since they cost little and some of their defaults came after TensorFlow 1.14.
void strip_defaults(const detail::Node& node, proto::NodeDef& def) {
  for (const AttrDef& attr : node.op->attrs) {
    const bool is_type = attr.kind == AttrKind::kType || attr.kind == AttrKind::kTypes;
    if (!is_type && attr.default_value == node.attrs.at(attr.name)) {
      def.mutable_attr()->erase(attr.name);
    }
  }
}

/// The nodes of `graph`, and the conds and loops that TensorFlow needs to differentiate them.
void write_nodes(const Graph& graph, bool strip_default_attrs, proto::MetaGraphDef& meta) {
  const auto lock = graph.state().lock();
  graph_to_proto(graph, true, *meta.mutable_graph_def());
  add_flow_contexts(graph, meta);
  meta.mutable_meta_info_def()->set_tensorflow_version("1.14.0");
  meta.mutable_meta_info_def()->set_tensorflow_git_version("suiro");
  meta.mutable_meta_info_def()->set_stripped_default_attrs(strip_default_attrs);
  if (!strip_default_attrs) return;
  for (proto::NodeDef& def : *meta.mutable_graph_def()->mutable_node()) {
    if (const detail::Node* node = graph.state().find(def.name())) strip_defaults(*node, def);
  }
}

void keep_nodes(proto::GraphDef& graph, FunctionRef<bool(const std::string&)> is_kept) {
  auto& nodes = *graph.mutable_node();
  int kept = 0;
  for (int i = 0; i < nodes.size(); ++i) {
    if (is_kept(nodes[i].name())) nodes.SwapElements(kept++, i);
  }
  nodes.DeleteSubrange(kept, nodes.size() - kept);
}

void drop_other_savers(const MetaGraphParts& parts, proto::MetaGraphDef& meta) {
  std::vector<std::string> needed = {meta.saver_def().save_tensor_name(),
                                     meta.saver_def().restore_op_name()};
  for (const auto& entry : parts.collections) {
    for (const CollectionItem& item : entry.second) {
      if (const auto* node = std::get_if<NodeName>(&item)) needed.push_back(node->name);
    }
  }
  const std::set<std::string> others = nodes_of_other_savers(meta.graph_def(), needed);
  keep_nodes(*meta.mutable_graph_def(), [&](const auto& name) { return !others.contains(name); });
}

/// Inputs from outside the scope become unbound, for an input map to give on import.
void cut_to_scope(const std::string& prefix, proto::MetaGraphDef& meta) {
  keep_nodes(*meta.mutable_graph_def(), [&](const auto& name) { return name.starts_with(prefix); });
  meta.clear_collection_def();
  std::set<std::string> unbound;
  for (proto::NodeDef& node : *meta.mutable_graph_def()->mutable_node()) {
    node.set_name(without_prefix(node.name(), prefix));
    node.mutable_attr()->erase("_class");
    for (std::string& input : *node.mutable_input()) {
      const std::size_t start = input.starts_with('^') ? 1 : 0;
      if (input.compare(start, prefix.size(), prefix) == 0) {
        input.erase(start, prefix.size());
      } else if (unbound.insert(input.insert(start, "$unbound_inputs_")).second) {
        (*meta.mutable_collection_def())["unbound_inputs"].mutable_bytes_list()->add_value(input);
      }
    }
  }
}

/// Adds an item to the list of its kind.
struct ItemWriter {
  void operator()(const NodeName& node) const {
    if (!node.name.starts_with(prefix)) return;
    def.mutable_node_list()->add_value(without_prefix(node.name, prefix));
  }
  void operator()(const std::string& bytes) const { def.mutable_bytes_list()->add_value(bytes); }
  void operator()(std::int64_t number) const { def.mutable_int64_list()->add_value(number); }
  void operator()(float number) const { def.mutable_float_list()->add_value(number); }
  void operator()(const PackedMessage& message) const {
    auto& any = *def.mutable_any_list()->add_value();
    any.set_type_url(message.type_url);
    any.set_value(message.value);
  }

  const std::string& prefix;
  proto::CollectionDef& def;
};

std::string saver_bytes(const train::Saver& saver) {
  proto::SaverDef def;
  def.set_filename_tensor_name(saver.nodes().filename.name());
  def.set_save_tensor_name(saver.nodes().save.name());
  def.set_restore_op_name(saver.nodes().restore.name());
  def.set_max_to_keep(saver.options().max_to_keep);
  def.set_keep_checkpoint_every_n_hours(
      static_cast<float>(saver.options().keep_checkpoint_every_n_hours));
  def.set_sharded(saver.options().sharded);
  def.set_version(saver.options().version == 2 ? proto::SaverDef::V2 : proto::SaverDef::V1);
  return formats::message_bytes(def);
}

MetaGraphParts parts_of(const Graph& graph, const train::Saver* saver,
                        const Collections& collections, const ExportOptions& options) {
  MetaGraphParts parts;
  const auto list = [&](const char* key, const std::vector<Variable>& variables) {
    for (const Variable& variable : variables) {
      const std::optional<std::string> bytes = variable_bytes(variable, options.scope);
      if (bytes) parts.collections[key].emplace_back(*bytes);
    }
  };
  list("variables", global_variables(graph));
  list("trainable_variables", trainable_variables(graph));
  list("local_variables", local_variables(graph));
  for (const auto& [key, names] : collections) {
    for (const std::string& name : names) {
      if (!graph.find(TensorName(name).node)) {
        fail(Code::kBadKey, "the collection {} lists '{}', which is not in the graph", key, name);
      }
      parts.collections[key].emplace_back(NodeName{name});
    }
  }
  for (const auto& [key, values] : options.values) {
    auto& items = parts.collections[key];
    std::visit([&](const auto& all) { items.insert(items.end(), all.begin(), all.end()); }, values);
  }
  if (saver != nullptr && options.scope.empty()) parts.saver_def = saver_bytes(*saver);
  return parts;
}

/// Gives the keys of the collections that it left out.
std::vector<std::string> write_meta_graph(const Graph& graph, const MetaGraphParts& parts,
                                          const ExportOptions& options, proto::MetaGraphDef& meta) {
  write_nodes(graph, options.strip_default_attrs, meta);
  if (parts.meta_info_def)
    formats::parse_message(*parts.meta_info_def, *meta.mutable_meta_info_def());
  if (parts.graph_def) formats::parse_message(*parts.graph_def, *meta.mutable_graph_def());
  if (parts.saver_def) formats::parse_message(*parts.saver_def, *meta.mutable_saver_def());
  if (parts.only_these_collections || parts.graph_def) {
    for (const char* key : kFlowKeys) {
      if (!parts.collections.contains(key)) meta.mutable_collection_def()->erase(key);
    }
  }
  if (options.clear_extraneous_savers) drop_other_savers(parts, meta);
  const std::string prefix = prefix_of_scope(options.scope);
  if (!prefix.empty()) cut_to_scope(prefix, meta);
  if (options.clear_devices) {
    for (proto::NodeDef& node : *meta.mutable_graph_def()->mutable_node()) node.clear_device();
  }

  std::vector<std::string> left_out;
  for (const auto& [key, items] : parts.collections) {
    if (std::ranges::find(kFlowKeys, key) != kFlowKeys.end()) continue;
    if (options.clear_extraneous_savers && key == "savers") continue;
    const auto kind_of = &CollectionItem::index;
    if (std::ranges::adjacent_find(items, std::not_equal_to(), kind_of) != items.end()) {
      left_out.push_back(key);
      continue;
    }
    proto::CollectionDef def;
    for (const CollectionItem& item : items) std::visit(ItemWriter{prefix, def}, item);
    if (def.kind_case() != proto::CollectionDef::KIND_NOT_SET) {
      (*meta.mutable_collection_def())[key] = std::move(def);
    }
  }
  return left_out;
}

}  // namespace

std::optional<std::string> variable_bytes(const Variable& variable, const std::string& scope) {
  const std::string prefix = prefix_of_scope(scope);
  if (!variable.name().starts_with(prefix)) return std::nullopt;
  const auto name_of = [&](const auto& part) { return without_prefix(part.name(), prefix); };
  const detail::VariableSource& state = variable.state();
  proto::VariableDef def;
  def.set_variable_name(name_of(state.node));
  def.set_initializer_name(name_of(state.initializer));
  if (state.initial_value) def.set_initial_value_name(name_of(state.initial_value));
  if (state.snapshot) def.set_snapshot_name(name_of(state.snapshot));
  def.set_is_resource(state.is_resource());
  def.set_trainable(state.trainable);
  return formats::message_bytes(def);
}

WrittenMetaGraph meta_graph_bytes(const Graph& graph, const MetaGraphParts& parts,
                                  const ExportOptions& options) {
  proto::MetaGraphDef meta;
  std::vector<std::string> left_out = write_meta_graph(graph, parts, options, meta);
  return {formats::message_bytes(meta), std::move(left_out)};
}

void write_whole_meta_graph(const Graph& graph, const train::Saver* saver,
                            const Collections& collections, const ExportOptions& options,
                            proto::MetaGraphDef& meta) {
  const MetaGraphParts parts = parts_of(graph, saver, collections, options);
  const std::vector<std::string> left_out = write_meta_graph(graph, parts, options, meta);
  if (left_out.empty()) return;
  fail(Code::kBadValue, "the collection '{}' would mix kinds of item; give each a key of its own",
       left_out[0]);
}

}  // namespace io

void export_meta_graph(const std::string& path, const train::Saver& saver,
                       const Collections& collections, const ExportOptions& options) {
  proto::MetaGraphDef meta;
  io::write_whole_meta_graph(saver.nodes().restore.graph(), &saver, collections, options, meta);
  formats::write_message(path, meta, path.ends_with(".pbtxt"));
}

}  // namespace suiro
