// Telling what files and graphs hold, and drawing graphs.
#include "suiro/view.h"

#include "gil.h"
#include "graph/graph_state.h"
#include "graph/unsupported.h"
#include "handles.h"
#include "paths.h"
#include "view/survey.h"

namespace suiro::python {
namespace {

/// From Tensors and Operations.
std::vector<Fetch> as_fetches(nb::handle elements) {
  std::vector<Fetch> fetches;
  for (const nb::handle element : elements) {
    const OperationHandle* handle = operation_handle(element);
    fetches.push_back(handle != nullptr ? Fetch(handle->op) : Fetch(to_output(element)));
  }
  return fetches;
}

nb::dict survey_of(const Graph& graph) {
  const auto lock = graph.state().lock();
  const view::Survey survey(graph);
  nb::list variables;
  nb::list unsupported;
  for (detail::Node* node : survey.nodes()) {
    if (node->op->role == Role::kVariable) {
      variables.append(
          nb::make_tuple(Operation(node), view::held_dtype(*node), view::held_shape(*node)));
    } else if (const auto* lack = node->op->trait<Unsupported>()) {
      unsupported.append(nb::make_tuple(Operation(node), Path(lack->detail)));
    }
  }
  nb::dict result;
  result["inputs"] = survey.inputs();
  result["outputs"] = survey.likely_outputs();
  result["variables"] = variables;
  result["unsupported"] = unsupported;
  return result;
}

void bind_drawing(nb::module_& module) {
  nb::class_<DrawOptions>(module, "DrawOptions")
      .def("__init__",
           [](DrawOptions* self, nb::handle fetches, const std::vector<Output>& feeds,
              const nb::list& names, const std::vector<std::string>& expand, int boxes, bool all) {
             DrawOptions options{as_fetches(fetches), feeds, {}, expand, boxes, all};
             for (const nb::handle name : names) {
               options.names.emplace_back(to_path(name[0]), to_output(name[1]));
             }
             new (self) DrawOptions(std::move(options));
           });
  module.attr("default_boxes") = DrawOptions().boxes;
  module.def("to_dot",
             [](const Graph& graph, const DrawOptions& options) { return to_dot(graph, options); });
  module.def("render_dot", [](const std::string& dot, const std::string& format) {
    const std::string picture = [&] {
      const WithoutGil released;
      return render_dot(dot, format);
    }();
    return nb::bytes(picture.data(), picture.size());
  });
  module.def("draw", [](const Graph& graph, const Path& path, const DrawOptions& options) {
    const WithoutGil released;
    draw(graph, path, options);
  });
}

}  // namespace

void bind_view(nb::module_& module) {
  bind_drawing(module);
  module.def("find_model", [](const Path& path) {
    const ModelFiles files = find_model(path);
    return nb::make_tuple(static_cast<int>(files.kind), Path(files.path), Path(files.checkpoint),
                          static_cast<int>(files.compression));
  });
  module.def("survey", survey_of);
  module.def("needed_operations",
             [](const Graph& graph, nb::handle fetches, const std::vector<Output>& feeds) {
               const std::vector<Fetch> wanted = as_fetches(fetches);
               const auto lock = graph.state().lock();
               const view::Survey survey(graph);
               const std::vector<bool> is_needed = survey.needed(wanted, feeds);
               std::vector<Operation> needed;
               for (detail::Node* node : survey.nodes()) {
                 if (is_needed[node->id]) needed.emplace_back(node);
               }
               return needed;
             });
}

}  // namespace suiro::python
