// Building softmax and the cross-entropies. Each statement adds its nodes in TensorFlow's order,
// which one C++ expression would not promise.
#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "ops/nn/nn_functions.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Inputs = std::vector<Input>;

void check_axis(std::int64_t axis, const Shape& logits, Code code) {
  if (logits.has_rank() && (axis < -logits.rank() || axis >= logits.rank())) {
    fail(code, "the axis is {}, but the logits have shape {}", axis, logits);
  }
}

Input next_axis(const Input& axis) {
  return axis.is_literal() ? Input(integer_at(axis.static_value()) + 1) : Input(axis + 1);
}

Output swap_with_last(Output x, const Input& axis, Output rank, const Name& name = {}) {
  const Output last = call("Sub", {rank, 1});
  const Output before = range(axis);
  const Output between = range(next_axis(axis), last);
  return transpose(x, concat({before, Inputs{last}, between, Inputs{axis}}, 0), name);
}

Output along_axis(std::string_view type, const Input& logits, const Input& axis, const Name& name) {
  const Output x = convert(logits, {}, {name.where});
  const Shape& static_shape = x.shape();
  if (!is_integer(axis.dtype()) || !axis.shape().is_compatible_with({})) {
    fail(Code::kBadType, "the axis must be one integer, but is {} of shape {}", axis.dtype(),
         axis.shape());
  }
  const Tensor known = axis.static_value();
  if (known) {
    const std::int64_t value = integer_at(known);
    if (value == -1 || (static_shape.has_rank() && value == static_shape.rank() - 1)) {
      return call(type, {x}, {}, name);
    }
    check_axis(value, static_shape, Code::kInvalidArgument);
  }
  if (!static_shape.has_rank()) {
    fail(Code::kBadValue,
         "a softmax along any axis but -1 needs logits of known rank; use set_shape");
  }

  const Output count = rank(x);
  Input position = axis.is_literal() ? Input(integer_at(known)) : axis;
  if (!axis.is_literal()) {
    const Output is_negative = call("Less", {axis, 0});
    position = where(is_negative, axis + count, axis);
  } else if (integer_at(known) < 0) {
    position = position + count;
  }
  const Output input_rank = rank(x);
  if (!position.is_literal()) position = position % static_shape.rank();
  const Output swapped = call(type, {swap_with_last(x, position, input_rank)});
  const Output result = swap_with_last(swapped, position, input_rank, name);
  result.set_shape(static_shape);
  return result;
}

Output move_to_end(Output x, int axis, Output rank) {
  const Output before = range(axis);
  const Output after = range(axis + 1, rank);
  return transpose(x, concat({before, after, Inputs{axis}}, 0));
}

Output as_matrix(Output x) {
  const Output count = rank(x);
  const Output sizes = shape(x);
  const Output columns = call("Slice", {sizes, Inputs{call("Sub", {count, 1})}, Inputs{1}});
  const Output matrix = reshape(x, concat({Inputs{-1}, columns}, 0));
  if (x.shape().rank() > 0) {
    matrix.set_shape({x.shape().slice(0, x.shape().rank() - 1).size(), x.shape().dim(-1)});
  }
  return matrix;
}

Output widened(Output x) { return x.dtype() == float16 ? cast(x, float32) : x; }

/// Fails the run unless the two vectors are equal.
Operation check_label_shape(Output labels, Output expected) {
  const OpScope scope({}, "assert_equal", {labels, expected});
  const Output equal = reduce_all(call("Equal", {labels, expected}));
  const Inputs message = {"the labels do not fit the logits.",
                          "Of the two shapes,",
                          "the labels' is",
                          labels,
                          "and the logits call for",
                          expected};
  const OpScope inner({}, "Assert", {equal});
  // Nothing reads these constants. TensorFlow adds them, and later seeds depend on the count.
  for (const Input& part : message) convert(part);
  return create_op("Assert", {equal, message}, {{"summarize", 8}});
}

struct LabelledLogits {
  LabelledLogits(const Input& given_labels, const Input& given_logits)
      : logits(convert(given_logits, {}, "logits")),
        labels(convert_preferring(given_labels, logits.dtype(), "labels")) {
    if (!labels.shape().is_compatible_with(logits.shape())) {
      fail(Code::kBadValue,
           "the logits have shape {} and the labels {}, but they must have the same",
           logits.shape(), labels.shape());
    }
  }

  Output logits;
  Output labels;
};

Output log_of_one_plus_exp(Output x) { return call("Log1p", {call("Exp", {x})}); }

}  // namespace

Output softmax(const Input& logits, const Input& axis, const Name& name) {
  return along_axis("Softmax", logits, axis ? axis : Input(-1), name);
}

Output log_softmax(const Input& logits, const Input& axis, const Name& name) {
  return along_axis("LogSoftmax", logits, axis ? axis : Input(-1), name);
}

Output softmax_cross_entropy_with_logits(const Input& labels, const Input& logits, int axis,
                                         const Name& name) {
  const OpScope scope(name, "softmax_cross_entropy_with_logits", {logits, labels});
  const Output given = convert(logits, {}, "logits");
  Output targets = convert(labels, {}, "labels");
  Output scores = widened(given);
  targets = cast(targets, scores.dtype());
  const Output count = rank(scores);
  const Shape& static_shape = given.shape();
  check_axis(axis, static_shape, Code::kBadValue);
  if (axis != -1) {
    if (axis < 0 && !static_shape.has_rank()) {
      fail(Code::kBadValue, "axis {} needs logits of known rank; use set_shape", axis);
    }
    if (axis < 0) axis += static_shape.rank();
    scores = move_to_end(scores, axis, count);
    targets = move_to_end(targets, axis, count);
  }
  const Output sizes = shape(scores);
  scores = as_matrix(scores);
  targets = as_matrix(targets);
  const Output rows = call("SoftmaxCrossEntropyWithLogits", {scores, targets}, {}, scope.name());
  const Output losses =
      reshape(rows, call("Slice", {sizes, Inputs{0}, Inputs{call("Sub", {count, 1})}}));
  if (static_shape.has_rank()) {
    const int dropped = normalize_axis(axis, static_shape.rank());
    losses.set_shape(static_shape.slice(0, dropped)
                         .concat(static_shape.slice(dropped + 1, static_shape.rank())));
  }
  return cast(losses, given.dtype());
}

Output softmax_cross_entropy_with_fixed_labels(const Input& labels, const Input& logits, int axis,
                                               const Name& name) {
  Output fixed;
  Name scope_name = name;
  {
    const OpScope scope(name, "softmax_cross_entropy_with_logits_sg", {logits, labels});
    fixed = call("StopGradient", {labels}, {}, "labels_stop_gradient");
    scope_name.text = scope.name().text;
  }
  return softmax_cross_entropy_with_logits(fixed, logits, axis, scope_name);
}

Output sparse_softmax_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                                const Name& name) {
  constexpr std::string_view kType = "SparseSoftmaxCrossEntropyWithLogits";
  const OpScope scope(name, kType, {labels, logits});
  const Output classes = convert(labels);
  const Output given = convert(logits);
  const Output scores = widened(given);
  const Output sizes = shape(classes);
  const Shape& static_shape = given.shape();
  const Shape expected =
      static_shape.rank() > 0 ? static_shape.slice(0, static_shape.rank() - 1) : Shape::unknown();
  if (static_shape.rank() == 0 || !expected.is_compatible_with(classes.shape())) {
    fail(Code::kBadValue,
         "the labels have shape {}, but must have that of the logits, {}, without its last axis; "
         "for one-hot labels, use softmax_cross_entropy_with_logits",
         classes.shape(), static_shape);
  }
  if (static_shape.rank() == 2)
    return cast(call(kType, {scores, classes}, {}, name), given.dtype());

  std::vector<Operation> checks;
  if (!expected.is_known() || !classes.shape().is_known()) {
    const Output actual = shape(classes);
    checks.push_back(
        check_label_shape(actual, subscript(shape(given), {Subscript::range({}, -1)})));
  }
  const ControlDependencies after(checks, given.graph());
  const Output all_sizes = shape(given);
  const Output columns = subscript(all_sizes, {rank(given) - 1});
  const Output matrix = reshape(scores, {-1, columns});
  const Output losses =
      reshape(call(kType, {matrix, reshape(classes, Inputs{-1})}, {}, name), sizes);
  losses.set_shape(classes.shape());
  return cast(losses, given.dtype());
}

// max(x, 0) - x z + log(1 + exp(-|x|)). Selecting, rather than max and abs, gives the right
// gradient at zero.
Output sigmoid_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                         const Name& name) {
  const OpScope scope(name, "logistic_loss", {logits, labels});
  const LabelledLogits given(labels, logits);
  const Output x = given.logits;
  const Output zero = zeros_like(x, x.dtype());
  const Output is_positive = x >= zero;
  const Output rectified = where(is_positive, x, zero);
  const Output not_above_zero = where(is_positive, -x, x);
  const Output linear = rectified - x * given.labels;
  return call("Add", {linear, log_of_one_plus_exp(not_above_zero)}, {}, scope.name());
}

Output weighted_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                          const Input& positive_weight, const Name& name) {
  const OpScope scope(name, "logistic_loss", {logits, labels});
  const LabelledLogits given(labels, logits);
  const Output x = given.logits;
  Input excess;
  if (positive_weight.is_literal()) {
    Tensor values = positive_weight.static_value().cast(float64).clone();
    for (std::int64_t i = 0; i < values.size(); ++i) values.data<double>()[i] -= 1;
    excess = Input::untyped(values);
  } else {
    excess = positive_weight - 1;
  }
  const Output weight = 1 + excess * given.labels;
  const Output linear = (1 - given.labels) * x;
  const Output curve = log_of_one_plus_exp(-abs(x));
  return call("Add", {linear, weight * (curve + call("Relu", {-x}))}, {}, scope.name());
}

}  // namespace suiro
