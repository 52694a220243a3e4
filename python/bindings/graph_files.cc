// GraphDefs, MetaGraphs and SavedModels. Messages cross as bytes.
#include <nanobind/stl/set.h>

#include "bridge.h"
#include "core/fail.h"
#include "formats/message_file.h"
#include "io/graph_message.h"
#include "io/meta_graph.h"
#include "io/meta_graph_writer.h"
#include "io/saved_model_writer.h"
#include "paths.h"
#include "variables.h"

namespace suiro::python {
namespace {

nb::bytes to_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

std::string path_of(const nb::bytes& path) { return std::string(to_text(path)); }

ImportOptions options_of(std::string scope, const nb::dict& input_map, bool clear_devices) {
  ImportOptions options{std::move(scope), {}, clear_devices};
  for (const auto [name, value] : input_map) {
    options.input_map.emplace_back(to_text(name), to_output(value));
  }
  return options;
}

/// Finds a file's nodes in the default graph, where their names start with `prefix`.
auto finder(const std::string& prefix) {
  return [prefix, graph = default_graph()](std::string_view name) {
    const Operation op = graph.find(prefix + std::string(name));
    if (!op) fail(Code::kBadKey, "the graph has no operation called '{}{}'", prefix, name);
    return op;
  };
}

void check_returned(const ImportedGraph& nodes, const std::string& name) {
  try {
    if (name.find(':') == std::string::npos) {
      nodes.operation(name);
    } else {
      nodes.output(name);
    }
  } catch (const Error& error) {
    fail(Code::kBadValue, "return_elements: {}", error.what());
  }
}

/// A str is a node's name, and a pair is an Any's type URL and value.
io::CollectionItem to_collection_item(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return io::NodeName{std::string(to_text(value))};
  if (nb::isinstance<nb::bytes>(value)) return std::string(to_text(value));
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return static_cast<float>(nb::cast<double>(value));
  return io::PackedMessage{std::string(to_text(value[0])), std::string(to_text(value[1]))};
}

void bind_saved_model_writer(nb::module_& module) {
  using Writer = io::SavedModelWriter;
  nb::class_<Writer>(module, "SavedModelWriter")
      .def(nb::init<const Path&>())
      .def("variables_prefix", [](const Writer& self) { return Path(self.variables_prefix()); })
      .def("require_variables", &Writer::require_variables)
      .def("add",
           [](Writer& self, const nb::bytes& meta, const std::vector<std::string>& tags,
              const nb::dict& signatures, const std::vector<Output>& assets, Operation main_op) {
             io::ServingParts parts = {tags, {}, assets, main_op};
             for (const auto [key, bytes] : signatures) {
               parts.signatures[std::string(to_text(key))] = to_text(bytes);
             }
             self.add_bytes(to_text(meta), parts);
           })
      .def("save", [](const Writer& self, bool as_text) { return to_bytes(self.save(as_text)); });
}

void bind_graph_defs(nb::module_& module) {
  nb::class_<ImportedGraph>(module, "ImportedGraph")
      .def("output", &ImportedGraph::output)
      .def("operation", &ImportedGraph::operation);
  module.def("import_graph_def",
             [](const nb::bytes& bytes, std::string scope, const nb::dict& input_map,
                const std::vector<std::string>& returned) {
               const auto check = [&](const ImportedGraph& nodes) {
                 for (const std::string& name : returned) check_returned(nodes, name);
               };
               return io::import_graph(GraphDef::from_bytes(to_text(bytes)),
                                       options_of(std::move(scope), input_map, false), check);
             });
  module.def("graph_def_bytes", [](const Graph& graph, bool add_shapes) {
    return to_bytes(GraphDef(graph, add_shapes).to_bytes());
  });
  module.def("tensor_from_bytes",
             [](const nb::bytes& bytes) { return io::tensor_from_bytes(to_text(bytes)); });
  module.def("node_def_bytes", [](Operation op) { return to_bytes(io::node_bytes(op)); });
  module.def("extract_sub_graph",
             [](const nb::bytes& bytes, const std::vector<std::string>& names) {
               return to_bytes(GraphDef::from_bytes(to_text(bytes)).extract(names).to_bytes());
             });
  module.def("freeze", [](const nb::bytes& bytes, const std::vector<std::string>& outputs,
                          const nb::callable& read_values) {
    const GraphDef part = GraphDef::from_bytes(to_text(bytes)).extract(outputs);
    std::map<std::string, Tensor> values;
    const nb::dict read = nb::cast<nb::dict>(read_values(io::variable_names(part)));
    for (const auto [name, value] : read) values[std::string(to_text(name))] = to_tensor(value);
    return to_bytes(io::with_constants(part, values, outputs).to_bytes());
  });
}

void bind_meta_graphs(nb::module_& module) {
  module.def("import_meta_graph", [](const nb::bytes& bytes, const std::string& scope,
                                     const nb::dict& input_map, bool clear_devices) {
    return io::import_nodes(to_text(bytes), options_of(scope, input_map, clear_devices),
                            finder(scope));
  });
  nb::class_<ExportOptions>(module, "ExportOptions").def(nb::init<std::string, bool, bool, bool>());
  module.def("meta_graph_bytes", [](const Graph& graph, const nb::dict& collections,
                                    bool only_these_collections, const nb::dict& messages,
                                    const ExportOptions& options) {
    const auto given = [&](const char* field) -> std::optional<std::string> {
      if (!messages.contains(field)) return std::nullopt;
      return std::string(to_text(messages[field]));
    };
    io::MetaGraphParts parts = {
        {}, only_these_collections, given("meta_info_def"), given("graph_def"), given("saver_def")};
    for (const auto [key, values] : collections) {
      auto& items = parts.collections[std::string(to_text(key))];
      for (const nb::handle value : values) items.push_back(to_collection_item(value));
    }
    const io::WrittenMetaGraph written = io::meta_graph_bytes(graph, parts, options);
    return nb::make_tuple(to_bytes(written.bytes), written.left_out);
  });
  module.def("variable_from_bytes", [](const nb::bytes& bytes, const std::string& prefix) {
    return io::variable_from_bytes(to_text(bytes), false, finder(prefix)).source();
  });
  module.def("variable_bytes", [](const Variable& variable, const std::string& scope) {
    const std::optional<std::string> bytes = io::variable_bytes(variable, scope);
    return bytes ? std::optional(to_bytes(*bytes)) : std::nullopt;
  });
  module.def("read_saved_model", [](const nb::bytes& folder, const std::set<std::string>& tags) {
    return to_bytes(io::read_saved_model(path_of(folder), tags));
  });
  module.def("start_saved_model", [](const nb::bytes& bytes, const nb::bytes& folder,
                                     const std::string& prefix, Session& session) {
    io::start_saved_model(to_text(bytes), path_of(folder), finder(prefix), session);
  });
}

}  // namespace

void bind_graph_files(nb::module_& module) {
  bind_graph_defs(module);
  bind_meta_graphs(module);
  bind_saved_model_writer(module);
  module.def("read_message", [](std::string_view type, const nb::bytes& path) {
    return to_bytes(formats::read_message_bytes(path_of(path), type));
  });
  module.def("write_message", [](std::string_view type, const nb::bytes& bytes,
                                 const nb::bytes& path, bool as_text) {
    formats::write_message_bytes(path_of(path), type, to_text(bytes), as_text);
  });
}

}  // namespace suiro::python
