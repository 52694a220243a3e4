// Differentiation, and the Python functions that the engine calls back.
#include "bridge.h"
#include "core/fail.h"
#include "gil.h"
#include "ops/flow/host_function.h"
#include "ops/forerunner.h"
#include "suiro/derivatives.h"

namespace suiro::python {
namespace {

/// `rule(op, *gradients)` gives a list with a gradient or None for each of the op's inputs.
GradientRule python_rule(const nb::object& rule) {
  if (rule.is_none()) return {};
  // Rules are never unregistered, so the reference is never given back.
  return [function = nb::handle(rule).inc_ref()](GradientContext& g) {
    nb::list by_outputs;
    for (int i = 0; i < g.op().num_outputs(); ++i) {
      const DType dtype = g.output(i).dtype();
      const bool wants_zeros = !g.raw_grad(i) && (is_floating(dtype) || is_complex(dtype));
      by_outputs.append(to_python(wants_zeros ? Gradient(g.grad(i)) : g.raw_grad(i)));
    }
    const std::vector<Gradient> results = to_gradients(function(g.op(), *by_outputs));
    require(std::ssize(results) == g.op().num_inputs(),
            "its gradient function must give {} gradients, one for each input, but gave {}",
            g.op().num_inputs(), results.size());
    for (int i = 0; i < g.op().num_inputs(); ++i) g.set(i, results[i]);
  };
}

/// `function(arrays, dtypes)` gives a list of arrays, or a failure as (code, message). The Python
/// graph owns it, so that the collector can free a function that refers to the graph. A
/// prefetching thread may outlast that, hence the weak reference, which is never given back.
HostFunction python_function(nb::handle owned) {
  const nb::handle weak = checked(PyWeakref_NewRef(owned.ptr(), nullptr)).release();
  return [weak](std::span<const Tensor* const> inputs, std::span<const DType> dtypes) {
    // The calls of a parallel map start in order, and overlap only where one lets the GIL go.
    Forerunner* ahead = Forerunner::current();
    if (ahead != nullptr) ahead->await_turn(weak.ptr());
    const WithGil gil;
    if (ahead != nullptr) ahead->pass_turn(weak.ptr());
    const nb::object function = weak();
    if (function.is_none()) fail(Code::kCancelled, "the graph of this function is gone");
    nb::list arguments;
    for (const Tensor* input : inputs) arguments.append(to_result(*input));
    const nb::tuple call = nb::make_tuple(arguments, std::vector(dtypes.begin(), dtypes.end()));
    PyObject* returned = PyObject_CallObject(function.ptr(), call.ptr());
    const nb::object outcome = checked(returned);
    if (nb::isinstance<nb::tuple>(outcome)) {
      throw Error(static_cast<Code>(nb::cast<int>(outcome[0])), nb::cast<std::string>(outcome[1]));
    }
    std::vector<Tensor> results;
    for (const nb::handle value : outcome) results.push_back(to_tensor(value));
    return results;
  };
}

}  // namespace

void bind_gradients(nb::module_& module) {
  using Inputs = std::vector<Input>;
  module.def("gradients", [](const Inputs& ys, const Inputs& xs, const Inputs& grad_ys,
                             const std::vector<Output>& stops, bool zeros, const Name& name) {
    return gradients(ys, xs, {grad_ys, stops, zeros}, name);
  });
  module.def("hessians", &hessians);
  module.def(
      "register_gradient",
      [](const std::string& name, const nb::object& rule) {
        register_gradient(name, python_rule(rule));
      },
      "name"_a, "rule"_a.none());
  // The Python graph owns `rule`.
  module.def("custom_gradient", [](const Inputs& results, const Inputs& inputs, nb::handle rule) {
    return custom_gradient(results, inputs, [rule](const std::vector<Output>& by_results) {
      return to_gradients(rule(by_results));
    });
  });
  module.def("register_host_function", [](const Graph& graph, nb::handle function) {
    return register_host_function(graph, python_function(function));
  });
}

}  // namespace suiro::python
