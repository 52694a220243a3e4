// Variables, writing to them, and the initialisers that do more than call one function.
#include "variables.h"

#include "bridge.h"
#include "core/fail.h"
#include "train/variable_source.h"

namespace suiro::python {
namespace {

/// It holds no Python object, since the graph that keeps it is hidden from Python's collector.
Input python_constraint(const Variable& variable) {
  const nb::object held = to_python(variable);
  return to_input(held.attr("constraint")(held));
}

std::shared_ptr<const TensorSource> create(nb::handle initial_value, std::optional<DType> dtype,
                                           const std::optional<Shape>& shape, bool trainable,
                                           bool use_resource, bool validate_shape, bool constrained,
                                           bool shares_read, const Name& name) {
  VariableOptions options{dtype, trainable, use_resource, validate_shape, shape};
  if (constrained) options.constraint = python_constraint;
  const bool is_deferred = PyCallable_Check(initial_value.ptr()) != 0;
  return detail::create_variable(
             is_deferred ? Input() : to_input(initial_value),
             [&] { return is_deferred ? to_input(initial_value()) : Input(); }, options,
             shares_read, name)
      .source();
}

void bind_initializers(nb::module_& module) {
  namespace init = initializers;
  module.def("variance_scaling", [](const Shape& shape, DType dtype, Seed seed, double scale,
                                    int fan, int distribution) {
    return init::variance_scaling(scale, static_cast<init::Fan>(fan),
                                  static_cast<init::Distribution>(distribution),
                                  seed)(shape, dtype);
  });
  module.def("uniform_unit_scaling", [](const Shape& shape, DType dtype, Seed seed, double factor) {
    return init::uniform_unit_scaling(factor, seed)(shape, dtype);
  });
  module.def("orthogonal", [](const Shape& shape, DType dtype, Seed seed, double gain) {
    return init::orthogonal(gain, seed)(shape, dtype);
  });
  module.def("scaled_identity", [](const Shape& shape, DType dtype, double gain) {
    return init::identity(gain)(shape, dtype);
  });
}

}  // namespace

nb::object to_python(const Variable& variable) {
  if (!variable) return nb::none();
  return nb::module_::import_("suiro._src.variables.variable")
      .attr("variable_at")(variable.reference());
}

Variable to_variable(nb::handle value) {
  if (value.is_none()) return {};
  const Variable variable = detail::variable_in(to_source(value));
  if (!variable) fail(Code::kBadType, "expected a Variable, but got {}", describe(value));
  return variable;
}

std::vector<Variable> to_variables(nb::handle values) {
  std::vector<Variable> variables;
  for (const nb::handle value : values) variables.push_back(to_variable(value));
  return variables;
}

void bind_variables(nb::module_& module) {
  using Self = const Variable&;
  module.def("create_variable", &create, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("variable_parts", [](Self self) {
    return nb::make_tuple(self.reference(), self.fetchable(), self.initial_value(),
                          self.initializer(), self.dtype());
  });
  module.def("variable_snapshot", [](Self self) { return self.state().snapshot; });
  module.def("variable_value", [](Self self) { return self.value(); });
  module.def("read_variable", [](Self self) { return self.read_value(); });
  module.def("initialized_value", [](Self self) { return self.initialized_value(); });
  module.def("variable_after", [](Self self, Operation write) {
    return detail::variable_after(self, write).source();
  });
  module.def("write_variable", &detail::write_variable);
  module.def("write_slice", &detail::write_slice);
  module.def("count_up_to", &count_up_to);
  module.def("is_variable_initialized", &is_variable_initialized);
  module.def("report_uninitialized_variables", &report_uninitialized_variables);
  bind_initializers(module);
}

}  // namespace suiro::python
