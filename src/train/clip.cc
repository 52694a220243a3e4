// Where both operands of an operator add nodes, one is named first, to keep TensorFlow's order.
#include "suiro/clip.h"

#include <limits>
#include <string>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

Output keeping_shape(Output result, Output x, std::string_view what) {
  if (!result.shape().is_compatible_with(x.shape())) {
    fail(Code::kBadValue, "{} would broadcast '{}' from shape {} to {}", what, x.name(), x.shape(),
         result.shape());
  }
  return result;
}

std::vector<Output> convert_present(const std::vector<Input>& tensors) {
  std::vector<Output> values(tensors.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i]) values[i] = convert(tensors[i], {}, "t_" + std::to_string(i));
  }
  return values;
}

}  // namespace

Output clip_by_value(const Input& x, const Input& low, const Input& high, const Name& name) {
  const OpScope scope(name, "clip_by_value", {x, low, high});
  const Output values = convert(x, {}, "t");
  const Output capped = keeping_shape(call("Minimum", {values, high}), values, "the upper bound");
  return keeping_shape(call("Maximum", {capped, low}, {}, scope.name()), values, "the lower bound");
}

Output clip_by_norm(const Input& x, const Input& limit, const Input& axes, const Name& name) {
  const OpScope scope(name, "clip_by_norm", {x, limit});
  const Output values = convert(x, {}, "t");
  const Output squares = reduce_sum(values * values, axes, true);
  // The root never sees a zero, where its gradient is infinite.
  const Output is_positive = squares > 0;
  const Output root = call("Sqrt", {where(is_positive, squares, ones_like(squares))});
  const Output norm = where(is_positive, root, squares);
  const Output scaled = keeping_shape(values * limit, values, "the limit");
  return identity(scaled / call("Maximum", {norm, limit}), scope.name());
}

Output clip_by_average_norm(const Input& x, const Input& limit, const Name& name) {
  const OpScope scope(name, "clip_by_average_norm", {x, limit});
  const Output values = convert(x, {}, "t");
  const Output count = cast(size(values), values.dtype());
  const Output squares = values * values;
  const Output inverse_norm = call("Rsqrt", {reduce_sum(squares, range(rank(values)))});
  const Output scaled = values * limit;
  const Output factor =
      call("Minimum", {inverse_norm * count, constant(1.0, values.dtype()) / limit});
  return identity(scaled * factor, scope.name());
}

Output global_norm(const std::vector<Input>& tensors, const Name& name) {
  const OpScope scope(name, "global_norm", tensors);
  std::vector<Input> halves;
  for (const Output value : convert_present(tensors)) {
    if (value) halves.emplace_back(call("L2Loss", {value}));
  }
  const Output half = reduce_sum(halves.empty() ? constant(0.0) : stack(halves));
  return call("Sqrt", {half * constant(2.0, half.dtype())}, {}, "global_norm");
}

std::vector<Output> clip_by_global_norm(const std::vector<Input>& tensors, const Input& limit,
                                        const Input& norm, const Name& name) {
  const Input total = norm ? norm : global_norm(tensors, name);
  const OpScope scope(name, "clip_by_global_norm", {total, limit, tensors});
  const DType dtype = total.dtype();
  const Output finite_scale = limit * call("Minimum", {1.0 / total, constant(1.0, dtype) / limit});
  const Output is_finite = call("IsFinite", {total});
  const Output scale =
      where(is_finite, finite_scale, constant(std::numeric_limits<double>::quiet_NaN(), dtype));
  std::vector<Output> values = convert_present(tensors);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) continue;
    values[i] = identity(values[i] * scale, scope.name().text + "_" + std::to_string(i));
  }
  return values;
}

std::vector<train::VariableGradient> clip_by_global_norm(
    std::vector<train::VariableGradient> gradients, const Input& limit, const Name& name) {
  std::vector<Input> values;
  values.reserve(gradients.size());
  for (const auto& [gradient, variable] : gradients) {
    values.push_back(gradient ? Input(gradient.values()) : Input());
  }
  const std::vector<Output> clipped = clip_by_global_norm(values, limit, {}, name);
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    IndexedSlices slices = gradients[i].gradient.slices();
    slices.values = clipped[i];
    gradients[i].gradient = slices;
  }
  return gradients;
}

}  // namespace suiro
