// GraphDefs, MetaGraphs and SavedModels. Messages cross as bytes.
#include <nanobind/stl/set.h>

#include "bridge.h"
#include "core/fail.h"
#include "formats/message_file.h"
#include "io/graph_message.h"
#include "io/meta_graph.h"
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
  module.def("meta_graph_bytes", [](const Graph& graph, bool strip_default_attrs) {
    return to_bytes(io::meta_graph_bytes(graph, strip_default_attrs));
  });
  module.def("variable_from_bytes", [](const nb::bytes& bytes, const std::string& prefix) {
    return io::variable_from_bytes(to_text(bytes), false, finder(prefix)).source();
  });
  module.def("variable_bytes",
             [](const Variable& variable) { return to_bytes(io::variable_bytes(variable)); });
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
  module.def("read_message", [](std::string_view type, const nb::bytes& path) {
    return to_bytes(formats::read_message_bytes(path_of(path), type));
  });
  module.def("write_message", [](std::string_view type, const nb::bytes& bytes,
                                 const nb::bytes& path, bool as_text) {
    formats::write_message_bytes(path_of(path), type, to_text(bytes), as_text);
  });
}

}  // namespace suiro::python
