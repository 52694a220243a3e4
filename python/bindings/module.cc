// The extension module suiro._engine.
#include <nanobind/nanobind.h>

// Declares and calls suiro::python::bind_<area>, which is defined in <area>.cc.
#define SUIRO_BIND(area)                \
  void bind_##area(nanobind::module_&); \
  bind_##area(module)

namespace suiro::python {

void bind_all(nanobind::module_& module) {
  SUIRO_BIND(bridge);
  SUIRO_BIND(ndarray);
  SUIRO_BIND(graph);
  SUIRO_BIND(inputs);
  SUIRO_BIND(build);
  SUIRO_BIND(scopes);
  SUIRO_BIND(devices);
  SUIRO_BIND(session);
  SUIRO_BIND(watching);
  SUIRO_BIND(variables);
  SUIRO_BIND(train);
  SUIRO_BIND(world);
  SUIRO_BIND(checkpoints);
  SUIRO_BIND(graph_files);
  SUIRO_BIND(records);
  SUIRO_BIND(flow);
  SUIRO_BIND(gradients);
  SUIRO_BIND(nn);
  SUIRO_BIND(math);
  SUIRO_BIND(array);
  SUIRO_BIND(datasets);
  SUIRO_BIND(layers);
  SUIRO_BIND(losses);
  SUIRO_BIND(view);
}

}  // namespace suiro::python

NB_MODULE(_engine, module) {
  // The default graph and the package's classes last as long as the process, by design.
  nanobind::set_leak_warnings(false);
  module.attr("version") = SUIRO_VERSION;
  suiro::python::bind_all(module);
}
