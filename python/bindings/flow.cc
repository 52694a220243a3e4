// Branches, loops and TensorArray.
#include "casters.h"
#include "suiro/control_flow.h"
#include "suiro/debug.h"
#include "suiro/tensor_array.h"

namespace suiro::python {
namespace {

/// A function that takes lists of tensors and returns a list. `function` must outlive it.
auto list_function(nb::handle function) {
  return [function](const auto&... lists) { return to_inputs(function(to_python(lists)...)); };
}

void bind_tensor_array(nb::module_& module) {
  nb::class_<TensorArrayOptions>(module, "TensorArrayOptions")
      .def(nb::init<bool, bool, bool, Shape>());
  nb::class_<TensorArray>(module, "TensorArray")
      .def_static("create",
                  [](DType dtype, const Input& size, const TensorArrayOptions& options,
                     const Name& name) { return TensorArray(dtype, size, options, name); })
      .def_static("existing",
                  [](DType dtype, Output handle, Output flow, const TensorArrayOptions& options) {
                    return TensorArray(dtype, handle, flow, options);
                  })
      .def("dtype", &TensorArray::dtype)
      .def("handle", &TensorArray::handle)
      .def("flow", &TensorArray::flow)
      .def("element_shape", &TensorArray::element_shape)
      .def("is_dynamic", &TensorArray::is_dynamic)
      .def("with_flow", &TensorArray::with_flow)
      .def("size", &TensorArray::size)
      .def("read", &TensorArray::read)
      .def("write", &TensorArray::write)
      .def("gather", &TensorArray::gather)
      .def("stack", &TensorArray::stack)
      .def("scatter", &TensorArray::scatter)
      .def("unstack", &TensorArray::unstack)
      .def("concat", &TensorArray::concat)
      .def("split", &TensorArray::split)
      .def("close", &TensorArray::close);
}

}  // namespace

void bind_flow(nb::module_& module) {
  using Inputs = std::vector<Input>;
  module.def("cond",
             [](const Input& pred, nb::handle if_true, nb::handle if_false, const Name& name) {
               return cond(pred, list_function(if_true), list_function(if_false), name);
             });
  module.def("cases", [](const Inputs& predicates, const nb::list& functions, bool exclusive,
                         const Name& name) {
    std::vector<std::pair<Input, Branch>> branches;
    for (const Input& predicate : predicates) {
      branches.emplace_back(predicate, list_function(functions[branches.size()]));
    }
    // A function beyond the predicates is the default.
    const bool has_default = functions.size() > branches.size();
    return cases(branches,
                 has_default ? Branch(list_function(functions[branches.size()])) : Branch(),
                 exclusive, name);
  });

  nb::class_<LoopOptions>(module, "LoopOptions")
      .def(nb::init<std::vector<Shape>, Input, bool, int>());
  module.def("while_loop", [](nb::handle condition, nb::handle body, const Inputs& initial,
                              const LoopOptions& options, const Name& name) {
    return while_loop([&](const Outputs& values) { return to_input(condition(values)); },
                      list_function(body), initial, options, name);
  });

  nb::class_<SequenceOptions>(module, "SequenceOptions").def(nb::init<bool, bool, bool, int>());
  module.def("map_fn",
             [](nb::handle function, const Inputs& sequences, const std::vector<DType>& dtypes,
                const SequenceOptions& options, const Name& name) {
               return map_fn(list_function(function), sequences, dtypes, options, name);
             });
  for (const auto& entry : {std::pair("scan", &scan), std::pair("fold", &fold)}) {
    module.def(entry.first, [sweep = entry.second](
                                nb::handle step, const Inputs& sequences, const Inputs& initial,
                                const SequenceOptions& options, const Name& name) {
      return sweep(list_function(step), sequences, initial, options, name);
    });
  }

  module.def("assert_that", &assert_that);
  module.def("add_check_numerics_ops", &add_check_numerics_ops);
  bind_tensor_array(module);
}

}  // namespace suiro::python
