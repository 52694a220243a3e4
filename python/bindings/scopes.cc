// The C++ scopes, opened and closed by Python's `with`.
#include "casters.h"
#include "datasets/seeds.h"
#include "suiro/scope.h"

namespace suiro::python {
namespace {

/// A scope that is never closed stays open: the collector, which may run on any thread and in any
/// order, must not unwind it.
class OpenScope {
 public:
  template <class Scope>
  explicit OpenScope(Scope* scope)
      : scope_(scope), destroy_([](void* held) { delete static_cast<Scope*>(held); }) {}

  void close() { destroy_(std::exchange(scope_, nullptr)); }

 private:
  void* scope_;
  void (*destroy_)(void*);
};

}  // namespace

void bind_scopes(nb::module_& module) {
  nb::class_<OpenScope>(module, "OpenScope").def("close", &OpenScope::close);
  module.def("open_graph_scope",
             [](const Graph& graph) { return OpenScope(new GraphScope(graph)); });
  module.def("open_name_scope", [](const Graph& graph, const Name& name) {
    return OpenScope(new NameScope(name.text, graph));
  });
  module.def("open_control_dependencies",
             [](const Graph& graph, const std::vector<Operation>& ops) {
               return OpenScope(new ControlDependencies(ops, graph));
             });
  module.def("open_init_scope", [](const Graph& graph) { return OpenScope(new InitScope(graph)); });
  module.def("open_counted_scope", [](const Graph& graph, std::int64_t count) {
    return OpenScope(new datasets::CountedAs(count, graph));
  });
  module.def("open_device_scope", [](const Graph& graph, const std::string& device) {
    return OpenScope(new DeviceScope(device, graph));
  });
  module.def("open_gradient_override",
             [](const Graph& graph, const std::string& op_type, const std::string& rule) {
               return OpenScope(new GradientOverride(op_type, rule, graph));
             });
}

}  // namespace suiro::python
