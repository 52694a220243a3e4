#include "losses/weights.h"

#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/add_node.h"
#include "ops/math/math_functions.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/debug.h"
#include "suiro/scope.h"

namespace suiro::losses {
namespace {

constexpr const char* kWeightsRule =
    "weights must be a scalar, or match the values in rank with sizes equal or 1:";

struct Measured {
  Output tensor;
  Output sizes;
  Output rank;
};

Measured measure(const Input& value, std::string_view role) {
  const NameScope scope(role);
  const Output tensor = convert(value, {}, scope.prefix());
  return {tensor, shape(tensor, int32, "shape"), rank(tensor, "rank")};
}

bool broadcasts_to(const Shape& weights, const Shape& values) {
  if (weights.rank() != values.rank()) return false;
  for (int axis = 0; axis < weights.rank(); ++axis) {
    if (weights[axis] != 1 && !dims_compatible(weights[axis], values[axis])) return false;
  }
  return true;
}

Output fits_when_run(const Measured& weights, const Measured& values) {
  const Output common = call("Minimum", {weights.rank, values.rank});
  const auto leading = [&](Output sizes) {
    return subscript(sizes, {Subscript::range({}, common)});
  };
  const Output is_one = call("Equal", {leading(weights.sizes), 1});
  const Output is_equal = call("Equal", {leading(weights.sizes), leading(values.sizes)});
  const Output fits = apply_operator(Operator::kOr, is_one, is_equal);
  const Output is_scalar = call("Equal", {weights.rank, 0});
  const Output has_rank = call("Equal", {weights.rank, values.rank});
  const Output all_fit = apply_operator(Operator::kAnd, has_rank, reduce_all(fits));
  return apply_operator(Operator::kOr, is_scalar, all_fit);
}

}  // namespace

void require_given(std::string_view function, const Input& labels, const Input& predictions) {
  if (labels && predictions) return;
  fail(Code::kBadValue, "{} needs {}, but None was given", function,
       labels ? "predictions or logits" : "labels");
}

void require_one_shape(const Compared& both) {
  if (both.labels.shape().is_compatible_with(both.predictions.shape())) return;
  fail(Code::kBadValue,
       "{}: the labels '{}' have shape {}, but the predictions '{}' have shape {}; reshape one "
       "of them, or turn class numbers into rows with one_hot",
       detail::describe_scope("the comparison"), both.labels.name(), both.labels.shape(),
       both.predictions.name(), both.predictions.shape());
}

Operation assert_broadcastable(const Input& weights, const Input& values) {
  const OpScope scope({}, "assert_broadcastable", {weights, values});
  const Measured given = measure(weights, "weights");
  const Measured full = measure(values, "values");
  const Shape& own = given.tensor.shape();
  const Shape& wanted = full.tensor.shape();
  if (own.rank() == 0) return create_op("NoOp", {}, {}, "static_scalar_check_success");
  if (own.has_rank() && wanted.has_rank()) {
    if (!broadcasts_to(own, wanted)) {
      fail(Code::kBadValue, "{} {} and {}; add the missing axes with expand_dims", kWeightsRule,
           own, wanted);
    }
    if (own.is_known() && wanted.is_known()) {
      return create_op("NoOp", {}, {}, "static_dims_check_success");
    }
  }
  return assert_that(fits_when_run(given, full), {kWeightsRule, given.sizes, full.sizes}, 3,
                     scope.name());
}

Output broadcast_weights(const Input& weights, const Input& values) {
  const OpScope scope({}, "broadcast_weights", {weights, values});
  const Output full = convert(values, {}, "values");
  const Output given = convert(weights, full.dtype(), "weights");
  if (given.shape().is_known() && given.shape() == full.shape()) return given;
  const ControlDependencies checked({assert_broadcastable(given, full)});
  return call("Mul", {given, ones_like(full)}, {}, scope.name());
}

Output squeezed_to(Output x, Output other, int difference) {
  const auto squeezed = [&] {
    return call("Squeeze", {x}, {{"squeeze_dims", std::vector<std::int64_t>{-1}}});
  };
  if (x.shape().has_rank() && other.shape().has_rank()) {
    return x.shape().rank() - other.shape().rank() == difference + 1 ? squeezed() : x;
  }
  if (x.shape().rank() == 0 || !dims_compatible(x.shape().dim(-1), 1)) return x;
  const Output own_rank = rank(x);
  const Output has_one_more = call("Equal", {own_rank - rank(other), difference + 1});
  return cond(
      has_one_more, [&] { return std::vector<Input>{squeezed()}; },
      [&] { return std::vector<Input>{x}; })[0];
}

Compared remove_squeezable_dimensions(const Input& labels, const Input& predictions, int difference,
                                      const Name& name) {
  const OpScope scope(name, "remove_squeezable_dimensions", {labels, predictions});
  const Output predicted = convert(predictions);
  const Output wanted = convert(labels);
  const Output fitted = squeezed_to(predicted, wanted, difference);
  return {squeezed_to(wanted, fitted, -difference), fitted};
}

}  // namespace suiro::losses
