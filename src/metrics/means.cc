// The metrics that are means of values, of errors and of classes' scores.
#include "core/fail.h"
#include "metrics/formulas.h"
#include "metrics/totals.h"
#include "suiro/array.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro::metrics {
namespace {

Metric ratio_metric(const Total& total, const Total& count) {
  return metric_of([](const std::vector<Input>& both) { return ratio(both[0], both[1]); },
                   {total, count});
}

/// The op `type` of the labels and the predictions.
Output compare(std::string_view type, const Input& labels, const Input& predictions) {
  const losses::Compared both = paired(labels, predictions);
  return call(type, {both.labels, both.predictions});
}

struct FlatClasses {
  Output labels;
  Output predictions;
  Output weights;
};

FlatClasses flat_classes(const Input& labels, const Input& predictions, std::int64_t classes,
                         const Input& weights, DType dtype) {
  if (classes < 1) fail(Code::kBadValue, "the number of classes is {}, not positive", classes);
  const losses::Compared both = paired(labels, predictions, int64);
  const Output factors = weights_for(cast(both.labels, dtype), weights);
  const auto flat = [](Output x) { return reshape(x, std::vector<int>{-1}); };
  return {flat(both.labels), flat(both.predictions), flat(factors)};
}

}  // namespace

Metric mean(const Input& values, const Input& weights, const Name& name) {
  const OpScope scope(name, "mean", {values, weights});
  const Output each = cast(values, float32);
  const Output factors = weights_for(each, weights);
  const Total total = add_total("total", reduce_sum(each * factors));
  const Total count = [&] {
    // A batch that fails is not counted.
    const ControlDependencies after({each.op()});
    return add_total("count", reduce_sum(factors));
  }();
  return ratio_metric(total, count);
}

Metric mean_tensor(const Input& values, const Input& weights, const Name& name) {
  const OpScope scope(name, "mean", {values, weights});
  const Output each = cast(values, float32);
  if (!each.shape().is_known()) {
    fail(Code::kBadValue, "mean_tensor needs a fully known shape, but '{}' has {}; set its shape",
         each.name(), each.shape());
  }
  const Output factors = weights_for(each, weights);
  const Total total = add_total("total_tensor", each * factors, each.shape());
  return ratio_metric(total, add_total("count_tensor", factors, each.shape()));
}

Metric percentage_below(const Input& values, const Input& threshold, const Input& weights,
                        const Name& name) {
  return mean(call("Less", {values, threshold}), weights,
              name.value_or("percentage_below_threshold"));
}

Metric mean_absolute_error(const Input& labels, const Input& predictions, const Input& weights,
                           const Name& name) {
  return mean(abs(compare("Sub", labels, predictions)), weights,
              name.value_or("mean_absolute_error"));
}

Metric mean_squared_error(const Input& labels, const Input& predictions, const Input& weights,
                          const Name& name) {
  return mean(compare("SquaredDifference", labels, predictions), weights,
              name.value_or("mean_squared_error"));
}

Metric root_mean_squared_error(const Input& labels, const Input& predictions, const Input& weights,
                               const Name& name) {
  const Metric squared =
      mean_squared_error(labels, predictions, weights, name.value_or("root_mean_squared_error"));
  return metric_of([](const std::vector<Input>& one) { return call("Sqrt", {one[0]}); },
                   {{squared.value, squared.update}});
}

Metric mean_relative_error(const Input& labels, const Input& predictions, const Input& normalizer,
                           const Input& weights, const Name& name) {
  const Output errors = abs(compare("Sub", labels, predictions));
  const auto [top, bottom] = paired(errors, normalizer);
  return mean(losses::safe_divide(top, bottom), weights, name.value_or("mean_relative_error"));
}

Metric mean_cosine_distance(const Input& labels, const Input& predictions, const Input& axis,
                            const Input& weights, const Name& name) {
  const Output products = reduce_sum(compare("Mul", labels, predictions), std::vector{axis}, true);
  return mean(1 - products, weights, name.value_or("mean_cosine_distance"));
}

Metric accuracy(const Input& labels, const Input& predictions, const Input& weights,
                const Name& name) {
  return mean(compare("Equal", labels, predictions), weights, name.value_or("accuracy"));
}

Metric mean_per_class_accuracy(const Input& labels, const Input& predictions, std::int64_t classes,
                               const Input& weights, const Name& name) {
  const OpScope scope(name, "mean_accuracy", {labels, predictions, weights});
  const FlatClasses flat = flat_classes(labels, predictions, classes, weights, float32);
  const Output right = cast(call("Equal", {flat.labels, flat.predictions}), float32) * flat.weights;
  const auto by_class = [&](const std::string& total, Output counts) {
    return add_total(total, call("UnsortedSegmentSum", {counts, flat.labels, classes}), {classes});
  };
  const Total seen = by_class("total", flat.weights);
  const Metric each = ratio_metric(by_class("count", right), seen);
  return {reduce_mean(each.value, {}, false, "mean_accuracy"), each.update};
}

Metric mean_iou(const Input& labels, const Input& predictions, std::int64_t classes,
                const Input& weights, const Name& name) {
  const OpScope scope(name, "mean_iou", {labels, predictions, weights});
  const FlatClasses flat = flat_classes(labels, predictions, classes, weights, float64);
  const Output batch =
      confusion_matrix(flat.labels, flat.predictions, classes, flat.weights, float64);
  const Total total = add_total("total_confusion_matrix", batch, {classes, classes});
  return {mean_class_iou(cast(total.before, float32)), total.after};
}

Output mean_class_iou(const Input& counts) {
  const Output both = call("DiagPart", {counts});
  const Output predicted = reduce_sum(counts, 0);
  const Output either = predicted + reduce_sum(counts, 1) - both;
  const Output sum = reduce_sum(ratio(both, either));
  return ratio(sum, count_nonzero(either, {}, false, counts.dtype()));
}

Output confusion_matrix(const Input& labels, const Input& predictions, const Input& classes,
                        const Input& weights, DType dtype, const Name& name) {
  const OpScope scope(name, "confusion_matrix", {labels, predictions, weights});
  const losses::Compared both = paired(labels, predictions, int64);
  const Output pairs = stack({both.labels, both.predictions}, 1);
  const Output side = classes ? cast(classes, int64) : reduce_max(pairs) + 1;
  const Output counts =
      weights ? cast(weights, dtype) : ones_like(subscript(pairs, {Subscript::all(), 0}), dtype);
  return call("ScatterNd", {pairs, counts, stack({side, side})});
}

}  // namespace suiro::metrics
