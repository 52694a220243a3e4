#include "train/saved_tables.h"

#include <map>

#include "graph/graph_state.h"
#include "suiro/scope.h"

namespace suiro::train {
namespace {

/// As in TensorFlow, a table that Python made is followed by its export.
Operation export_of(Output handle) {
  for (const Operation user : handle.consumers()) {
    if (user.type() == "LookupTableExportV2" && user.id() == handle.op().id() + 1) return user;
  }
  const Attrs& attrs = handle.op().attrs();
  return create_op(
      "LookupTableExportV2", {handle},
      {{"Tkeys", attrs.get<DType>("key_dtype")}, {"Tvalues", attrs.get<DType>("value_dtype")}});
}

std::string unscoped_name(Operation op) { return op.name().substr(op.name().rfind('/') + 1); }

Saveable table_saveable(const std::string& key, Output handle) {
  const GraphScope graph(handle.graph());
  const Operation contents = export_of(handle);
  const auto fill = [handle](const std::vector<Output>& restored) {
    const NameScope scope(unscoped_name(handle.op()) + "_table_restore");
    return create_op("LookupTableImportV2", {handle, restored[0], restored[1]});
  };
  return {key, {{key + "-keys", contents.output(0)}, {key + "-values", contents.output(1)}}, fill};
}

}  // namespace

bool is_mutable_table(Operation op) { return op.type().starts_with("MutableHashTable"); }

std::string table_key(Operation table) {
  constexpr std::string_view kSuffix = "-keys";
  for (const Operation user : table.output().consumers()) {
    if (!user.type().starts_with("LookupTableImport")) continue;
    const Output keys = user.input(1);
    if (keys.op().type() != "RestoreV2") continue;
    const Tensor names = keys.op().input(1).static_value();
    if (!names || keys.index() >= names.size()) continue;
    const std::string& name = names.data<std::string>()[keys.index()];
    if (name.ends_with(kSuffix)) return name.substr(0, name.size() - kSuffix.size());
  }
  return unscoped_name(table);
}

std::vector<Saveable> global_saveables(const Graph& graph) {
  const std::vector<Variable> variables = global_variables(graph);
  std::vector<Saveable> saveables(variables.begin(), variables.end());
  for (int id = 0; id < graph.num_operations(); ++id) {
    const Operation op(graph.state().at(id));
    const Attr* is_shared = op.attrs().find("use_node_name_sharing");
    if (is_mutable_table(op) && is_shared != nullptr && is_shared->as<bool>()) {
      saveables.emplace_back(table_key(op), op.output());
    }
  }
  return saveables;
}

void expand_tables(std::vector<Saveable>& saveables) {
  std::map<std::string, std::vector<Saveable*>> by_key;
  for (Saveable& saveable : saveables) {
    const Input& state = saveable.variable;
    if (state.kind() == Input::Kind::kOutput && is_mutable_table(state.output().op())) {
      by_key[saveable.key].push_back(&saveable);
    }
  }
  for (const auto& [key, tables] : by_key) {
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const std::string own = i + 1 == tables.size() ? key : key + "/" + std::to_string(i + 1);
      *tables[i] = table_saveable(own, tables[i]->variable.output());
    }
  }
}

}  // namespace suiro::train
