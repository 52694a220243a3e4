// Reductions and what is built from them. They add the same nodes as TensorFlow's.
#include <cmath>
#include <numeric>

#include "core/fail.h"
#include "ops/math/math_functions.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

Graph graph_of(const Input& x) {
  if (x.kind() == Input::Kind::kOutput) return x.output().graph();
  return x.kind() == Input::Kind::kSource ? x.tensor_source()->graph() : default_graph();
}

Output every_axis(const Input& x, SourceLocation where) {
  const GraphScope scope(graph_of(x));
  // TensorFlow takes the longer way for variables and literals, though it knows their rank.
  if (x.kind() != Input::Kind::kOutput || !x.shape().has_rank()) {
    return range(0, rank(x, where), 1, {}, where);
  }
  std::vector<std::int32_t> axes(x.shape().rank());
  std::iota(axes.begin(), axes.end(), 0);
  return constant(Tensor::of(axes), int32, {}, where);
}

Output scalar_if_all_reduced(Output result, const Input& axis, bool keep_dims) {
  if (!axis && !keep_dims) result.set_shape({});
  return result;
}

/// Removes the axes that a reduction over `axis` kept with size 1.
Output drop_kept_axes(Output x, const Input& axis) {
  if (!axis) return call("Squeeze", {x});
  const Tensor axes = axis.static_value();
  if (!axes || axes.size() == 0) return reduce_sum(x, axis);
  return call("Squeeze", {x}, {{"squeeze_dims", axes.cast(int64).to_vector<std::int64_t>()}});
}

}  // namespace

Output reduce(std::string_view type, const Input& x, const Input& axis, bool keep_dims,
              const Name& name) {
  const Input axes = axis ? axis : Input(every_axis(x, name.where));
  return scalar_if_all_reduced(call(type, {x, axes}, {{"keep_dims", keep_dims}}, name), axis,
                               keep_dims);
}

Output reduce_sum(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Sum", x, axis, keep_dims, name);
}

Output reduce_mean(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Mean", x, axis, keep_dims, name);
}

Output reduce_prod(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Prod", x, axis, keep_dims, name);
}

Output reduce_max(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Max", x, axis, keep_dims, name);
}

Output reduce_min(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Min", x, axis, keep_dims, name);
}

Output reduce_all(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("All", x, axis, keep_dims, name);
}

Output reduce_any(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  return reduce("Any", x, axis, keep_dims, name);
}

Output reduce_logsumexp(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  const Output value = convert(x, {}, name.where);
  const OpScope scope(name, "ReduceLogSumExp", {value});
  const Output greatest = reduce_max(value, axis, true);
  Output shift =
      call("StopGradient",
           {call("Select", {call("IsFinite", {greatest}), greatest, zeros_like(greatest)})});
  const Output terms = call("Exp", {call("Sub", {value, shift})});
  const Output result = call("Log", {reduce_sum(terms, axis, keep_dims)});
  if (!keep_dims) shift = call("Reshape", {shift, shape(result)});
  return scalar_if_all_reduced(call("Add", {result, shift}), axis, keep_dims);
}

Output reduce_variance(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  const OpScope scope(name, "reduce_variance", {x});
  const Output mean = reduce_mean(x, axis, true);
  return reduce_mean(call("Square", {x - mean}), axis, keep_dims);
}

Output reduce_std(const Input& x, const Input& axis, bool keep_dims, const Name& name) {
  const OpScope scope(name, "reduce_std", {x});
  return call("Sqrt", {reduce_variance(x, axis, keep_dims)});
}

Output count_nonzero(const Input& x, const Input& axis, bool keep_dims, DType dtype,
                     const Name& name) {
  const OpScope scope(name, "count_nonzero", {x});
  const Output value = convert(x, {}, "input");
  const Output is_nonzero = call("NotEqual", {value, zeros(Shape{}, value.dtype())});
  return cast(reduce_sum(cast(is_nonzero, int64), axis, keep_dims), dtype);
}

Output argmax(const Input& x, const Input& axis, DType dtype, const Name& name) {
  return call("ArgMax", {x, axis ? axis : Input(0)}, {{"output_type", dtype}}, name);
}

Output argmin(const Input& x, const Input& axis, DType dtype, const Name& name) {
  return call("ArgMin", {x, axis ? axis : Input(0)}, {{"output_type", dtype}}, name);
}

Output norm(const Input& x, double order, const Input& axis, bool keep_dims, const Name& name) {
  if (!(order > 0)) fail(Code::kBadValue, "a norm's order must be positive, not {}", order);
  const OpScope scope(name, "norm", {x});
  const Output value = convert(x);
  Output result;
  if (order == 2) {
    result = call("Sqrt", {reduce_sum(value * conj(value), axis, true)});
  } else if (order == 1) {
    result = reduce_sum(abs(value), axis, true);
  } else if (std::isinf(order)) {
    result = reduce_max(abs(value), axis, true);
  } else {
    result = call("Pow", {reduce_sum(call("Pow", {abs(value), order}), axis, true), 1 / order});
  }
  return keep_dims ? result : drop_kept_axes(result, axis);
}

Output matrix_norm(const Input& x, int sum_axis, int max_axis, bool keep_dims, const Name& name) {
  const OpScope scope(name, "norm", {x});
  const Output result = reduce_max(reduce_sum(abs(convert(x)), sum_axis, true), max_axis, true);
  return keep_dims ? result : drop_kept_axes(result, std::vector{sum_axis, max_axis});
}

Output l2_normalize(const Input& x, const Input& axis, const Input& epsilon, const Name& name) {
  const OpScope scope(name, "l2_normalize", {x});
  const Output value = convert(x, {}, "x");
  const Output squares = reduce_sum(call("Square", {value}), axis, true);
  const Output scale = call("Rsqrt", {call("Maximum", {squares, epsilon})});
  return call("Mul", {value, scale}, {}, scope.name());
}

}  // namespace suiro
