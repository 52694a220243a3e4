// Conversions between the engine's types and Python's. Include this in every binding file.
//
//   C++            From Python                                      To Python
//   Graph          a Graph                                          the same Graph
//   Operation      an Operation, or anything with an `op`; None     Operation or None
//   Output         anything that is an Input, converted; None       Tensor or None
//   Input          any value; None is absent                        Tensor, array, list or None
//   Name           str or None                                      str or None
//   DType          whatever as_dtype takes                          DType
//   Shape          whatever TensorShape takes; None is unknown      TensorShape
//   Tensor         whatever np.asarray takes, copied; None          ndarray or None
//   Attrs          a dict or None                                   dict
//   Gradient       None, IndexedSlices or any value                 None, Tensor or IndexedSlices
//
// An object such as a Variable is an Input if its attribute `_tensor_source` holds what a binding
// returned for a std::shared_ptr<const TensorSource>. It is a fetch and a feed key if its method
// `_as_graph_element()` returns a Tensor.
//
// A value that does not convert raises its own error rather than trying the next overload, so do
// not overload a function on these types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "suiro/gradients.h"
#include "suiro/graph.h"
#include "suiro/input.h"
#include "suiro/variable.h"

namespace nb = nanobind;

namespace suiro::python {

using namespace nb::literals;

nb::object to_python(const Graph& graph);
nb::object to_python(Operation op);
nb::object to_python(Output output);
nb::object to_python(const Input& input);
/// The tf.Variable that was made for `variable`, or None.
nb::object to_python(const Variable& variable);
nb::object to_python(const Name& name);
nb::object to_python(DType dtype);
nb::object to_python(const Shape& shape);
/// Takes over the elements if `tensor` is their only holder, and copies them otherwise.
nb::object to_python(Tensor tensor);
nb::object to_python(const Attr& attr);
nb::object to_python(const Attrs& attrs);
nb::object to_python(const Gradient& gradient);
nb::object to_python(const IndexedSlices& slices);
nb::object to_python(const std::shared_ptr<const TensorSource>& source);

/// Each throws an Error or a Python exception that says why `value` does not convert.
Graph to_graph(nb::handle value);
Operation to_operation(nb::handle value);
Output to_output(nb::handle value);
Input to_input(nb::handle value);
Name to_name(nb::handle value);
DType to_dtype(nb::handle value);
Shape to_shape(nb::handle value);
Tensor to_tensor(nb::handle value);
Attrs to_attrs(nb::handle value);
Gradient to_gradient(nb::handle value);
IndexedSlices to_indexed_slices(nb::handle value);
std::shared_ptr<const TensorSource> to_source(nb::handle value);
std::optional<DType> to_optional_dtype(nb::handle value);
std::optional<Shape> to_optional_shape(nb::handle value);
std::vector<Operation> to_operations(nb::handle values);
std::vector<Output> to_outputs(nb::handle values);
std::vector<Input> to_inputs(nb::handle values);
std::vector<Gradient> to_gradients(nb::handle values);
std::vector<DType> to_dtypes(nb::handle values);
std::vector<Shape> to_shapes(nb::handle values);

/// As Session.run gives it: a NumPy scalar or bytes for rank 0, otherwise an array.
nb::object to_result(Tensor tensor);
/// A copy of `value` as `dtype`, converted as a fed value is.
Tensor to_tensor(nb::handle value, DType dtype);

/// Sets the Python error that stands for the exception being handled.
void set_python_error() noexcept;

template <class T>
nb::object to_python(const std::optional<T>& value) {
  return value ? to_python(*value) : nb::none();
}

template <class T>
nb::object to_python(const std::vector<T>& values) {
  nb::list list;
  for (const T& value : values) list.append(to_python(value));
  return list;
}

/// nanobind does not let from_python throw, so a failure is kept until the value is asked for.
template <class T, T (*Convert)(nb::handle)>
class Caster {
 public:
  using Value = T;
  static constexpr auto Name = nb::detail::const_name("object");
  template <class U>
  using Cast = nb::detail::movable_cast_t<U>;

  bool from_python(nb::handle source, std::uint32_t /*flags*/,
                   nb::detail::cleanup_list* /*cleanup*/) noexcept {
    try {
      value_.emplace(Convert(source));
    } catch (...) {
      failure_ = std::current_exception();
    }
    return true;
  }

  template <class U>
  static nb::handle from_cpp(U&& value, nb::rv_policy /*policy*/,
                             nb::detail::cleanup_list* /*cleanup*/) noexcept {
    try {
      return to_python(std::forward<U>(value)).release();
    } catch (...) {
      set_python_error();
      return {};
    }
  }

  template <class U>
  bool can_cast() const noexcept {
    return !failure_;
  }
  explicit operator T*() { return &get(); }
  explicit operator T&() { return get(); }
  explicit operator T&&() { return std::move(get()); }

 private:
  T& get() {
    if (failure_) std::rethrow_exception(failure_);
    return *value_;
  }

  std::optional<T> value_;
  std::exception_ptr failure_;
};

}  // namespace suiro::python

namespace nanobind::detail {

// has_arg_defaults lets None reach the conversion.
#define SUIRO_CASTER(Type, convert)                                                  \
  template <>                                                                        \
  struct type_caster<Type> : suiro::python::Caster<Type, suiro::python::convert> {}; \
  template <>                                                                        \
  struct has_arg_defaults<Type> : std::true_type {}

SUIRO_CASTER(suiro::Graph, to_graph);
SUIRO_CASTER(suiro::Operation, to_operation);
SUIRO_CASTER(suiro::Output, to_output);
SUIRO_CASTER(suiro::Input, to_input);
SUIRO_CASTER(suiro::Name, to_name);
SUIRO_CASTER(suiro::DType, to_dtype);
SUIRO_CASTER(suiro::Shape, to_shape);
SUIRO_CASTER(suiro::Tensor, to_tensor);
SUIRO_CASTER(suiro::Attrs, to_attrs);
SUIRO_CASTER(suiro::Gradient, to_gradient);
SUIRO_CASTER(suiro::IndexedSlices, to_indexed_slices);
SUIRO_CASTER(std::shared_ptr<const suiro::TensorSource>, to_source);
SUIRO_CASTER(std::optional<suiro::DType>, to_optional_dtype);
SUIRO_CASTER(std::optional<suiro::Shape>, to_optional_shape);
SUIRO_CASTER(std::vector<suiro::Operation>, to_operations);
SUIRO_CASTER(std::vector<suiro::Output>, to_outputs);
SUIRO_CASTER(std::vector<suiro::Input>, to_inputs);
SUIRO_CASTER(std::vector<suiro::Gradient>, to_gradients);
SUIRO_CASTER(std::vector<suiro::DType>, to_dtypes);
SUIRO_CASTER(std::vector<suiro::Shape>, to_shapes);

#undef SUIRO_CASTER

}  // namespace nanobind::detail
