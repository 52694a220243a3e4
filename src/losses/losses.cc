// Each statement adds its nodes in TensorFlow's order, which one C++ expression would not promise.
#include "suiro/losses.h"

#include "losses/weights.h"
#include "ops/math/math_functions.h"
#include "suiro/array.h"
#include "suiro/nn.h"
#include "suiro/scope.h"

namespace suiro::losses {
namespace {

Output times(const Input& x, const Input& y) { return call("Mul", {x, y}); }
Output minus(const Input& x, const Input& y) { return call("Sub", {x, y}); }

Output count_elements(Output losses) {
  const NameScope scope("num_elements");
  return cast(size(losses, int32, scope.prefix()), losses.dtype());
}

/// How many of `losses` have a weight that is not zero, along `axes` or in all.
Output count_weighted(Output losses, Output weights, const Input& axes = {}) {
  const NameScope scope("num_present");
  const Output present =
      call("Select", {call("Equal", {weights, 0.0}), zeros_like(weights), ones_like(weights)});
  return reduce_sum(broadcast_weights(present, losses), axes, static_cast<bool>(axes),
                    scope.prefix());
}

Output divisor_for(Reduction reduction, Output losses, Output weights) {
  if (reduction == Reduction::kMean) return reduce_sum(ones_like(losses) * weights);
  return reduction == Reduction::kSumOverBatchSize ? count_elements(losses)
                                                   : count_weighted(losses, weights);
}

/// A loss's name scope, with its labels and predictions in one type.
class Comparison {
 public:
  enum class Type : std::uint8_t { kFloat32, kOfPredictions };

  Comparison(const Name& name, std::string_view usual, const Input& given_labels,
             const Input& given_predictions, Type type = Type::kFloat32)
      : scope_(name, usual, {given_labels, given_predictions}) {
    require_given(usual, given_labels, given_predictions);
    predictions =
        type == Type::kFloat32 ? cast(given_predictions, float32) : convert(given_predictions);
    labels = cast(given_labels, predictions.dtype());
    require_one_shape({labels, predictions});
  }

  Output weighted(Output losses, const Options& options) const {
    return compute_weighted_loss(losses, options, scope_.name());
  }

  Output labels;
  Output predictions;

 private:
  OpScope scope_;
};

}  // namespace

Output compute_weighted_loss(const Input& losses, const Options& options, const Name& name) {
  const OpScope scope(name, "weighted_loss", {losses, options.weights});
  const ControlDependencies checked({assert_broadcastable(options.weights, losses)});
  const Output given = convert(losses);
  const Output each = cast(given, float32);
  const Output weights = cast(options.weights, float32);
  Output loss = times(each, weights);
  if (options.reduction != Reduction::kNone) loss = reduce_sum(loss);
  if (options.reduction != Reduction::kNone && options.reduction != Reduction::kSum) {
    const Output divisor = divisor_for(options.reduction, each, weights);
    loss = safe_divide(reduce_sum(loss), divisor, "value");
  }
  return cast(loss, given.dtype());
}

Output absolute_difference(const Input& labels, const Input& predictions, const Options& options,
                           const Name& name) {
  const Comparison c(name, "absolute_difference", labels, predictions);
  return c.weighted(abs(minus(c.predictions, c.labels)), options);
}

Output mean_squared_error(const Input& labels, const Input& predictions, const Options& options,
                          const Name& name) {
  const Comparison c(name, "mean_squared_error", labels, predictions);
  return c.weighted(call("SquaredDifference", {c.predictions, c.labels}), options);
}

Output huber_loss(const Input& labels, const Input& predictions, const Input& delta,
                  const Options& options, const Name& name) {
  const Comparison c(name, "huber_loss", labels, predictions);
  const Output error = abs(minus(c.predictions, c.labels));
  const Output near = call("Minimum", {error, delta});
  const Output far = minus(error, near);
  const Output half = constant(0.5);
  const Output half_square = times(half, times(near, near));
  return c.weighted(call("Add", {half_square, times(delta, far)}), options);
}

Output cosine_distance(const Input& labels, const Input& predictions, const Input& axis,
                       const Options& options, const Name& name) {
  const Comparison c(name, "cosine_distance_loss", labels, predictions);
  const Output products = times(c.predictions, c.labels);
  return c.weighted(1 - reduce_sum(products, std::vector{axis}, true), options);
}

Output mean_pairwise_squared_error(const Input& labels, const Input& predictions,
                                   const Input& weights, const Name& name) {
  const Comparison c(name, "mean_pairwise_squared_error", labels, predictions);
  const Output factors = cast(weights, float32);
  const Output error = c.predictions - c.labels;
  const Output axes = range(1, rank(error));
  const Output count = count_weighted(error, factors, axes);
  const Output squares = reduce_sum(call("Square", {error}), axes, true);
  const Output squared_sum = apply_operator(Operator::kPow, reduce_sum(error, axes, true), 2);
  const Output spread = squares - safe_divide(squared_sum, count);
  const Output variance = safe_divide(spread, call("Maximum", {count - 1, 0}));
  return reduce_sum(2 * variance * factors, {}, false, "value");
}

Output hinge_loss(const Input& labels, const Input& logits, const Options& options,
                  const Name& name) {
  const Comparison c(name, "hinge_loss", labels, logits);
  const Output one = ones_like(c.labels);
  const Output signs = minus(2 * c.labels, one);
  return c.weighted(call("Relu", {minus(one, times(signs, c.predictions))}), options);
}

Output log_loss(const Input& labels, const Input& predictions, const Input& epsilon,
                const Options& options, const Name& name) {
  const Comparison c(name, "log_loss", labels, predictions);
  const Output positive = -times(c.labels, call("Log", {c.predictions + epsilon}));
  const Output is_negative = 1 - c.labels;
  const Output negative = times(is_negative, call("Log", {1 - c.predictions + epsilon}));
  return c.weighted(positive - negative, options);
}

Output sigmoid_cross_entropy(const Input& labels, const Input& logits, double smoothing,
                             const Options& options, const Name& name) {
  Comparison c(name, "sigmoid_cross_entropy_loss", labels, logits,
               Comparison::Type::kOfPredictions);
  if (smoothing > 0) c.labels = c.labels * (1 - smoothing) + smoothing / 2;
  return c.weighted(sigmoid_cross_entropy_with_logits(c.labels, c.predictions, "xentropy"),
                    options);
}

Output softmax_cross_entropy(const Input& labels, const Input& logits, double smoothing,
                             const Options& options, const Name& name) {
  Comparison c(name, "softmax_cross_entropy_loss", labels, logits,
               Comparison::Type::kOfPredictions);
  if (smoothing > 0) {
    const Output share = smoothing / cast(subscript(shape(c.labels), {-1}), c.labels.dtype());
    c.labels = c.labels * (1 - smoothing) + share;
  }
  const Output fixed = call("StopGradient", {c.labels}, {}, "labels_stop_gradient");
  return c.weighted(softmax_cross_entropy_with_logits(fixed, c.predictions, -1, "xentropy"),
                    options);
}

Output sparse_softmax_cross_entropy(const Input& labels, const Input& logits,
                                    const Options& options, const Name& name) {
  require_given("sparse_softmax_cross_entropy", labels, logits);
  const OpScope scope(name, "sparse_softmax_cross_entropy_loss", {labels, logits});
  const Compared both = remove_squeezable_dimensions(labels, logits, 1);
  const Output weights = squeezed_to(convert(options.weights), both.labels);
  const Output each =
      sparse_softmax_cross_entropy_with_logits(both.labels, both.predictions, "xentropy");
  return compute_weighted_loss(each, {weights, options.reduction}, scope.name());
}

}  // namespace suiro::losses
