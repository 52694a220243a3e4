// The metrics of a binary classifier, which count true and false positives and negatives.
#include <algorithm>
#include <array>

#include "core/fail.h"
#include "metrics/formulas.h"
#include "metrics/totals.h"
#include "ops/math/math_functions.h"
#include "suiro/array.h"
#include "suiro/debug.h"
#include "suiro/scope.h"

namespace suiro::metrics {
namespace {

using enum Outcome;
using Counts = std::vector<Input>;

constexpr double kEpsilon = 1e-7;

std::string name_of(Outcome outcome) {
  constexpr std::array kNames = {"true_positives", "false_negatives", "true_negatives",
                                 "false_positives"};
  return kNames.at(static_cast<int>(outcome));
}

/// 1 where a label and a prediction, both bool, have this outcome, and 0 elsewhere.
Output hits_of(Outcome outcome, Output labels, Output predictions) {
  const Output label_fits =
      call("Equal", {labels, outcome == kTruePositive || outcome == kFalseNegative});
  const Output prediction_fits =
      call("Equal", {predictions, outcome == kTruePositive || outcome == kFalsePositive});
  return cast(apply_operator(Operator::kAnd, label_fits, prediction_fits), float32);
}

/// The true positives over themselves and the `rest`.
Metric share_of_true_positives(Outcome rest, const Input& labels, const Input& predictions,
                               const Input& weights) {
  const Metric hits = count(kTruePositive, labels, predictions, weights);
  const Metric misses = count(rest, labels, predictions, weights);
  return metric_of([](const Counts& n) { return losses::safe_divide(n[0], n[0] + n[1]); },
                   {{hits.value, hits.update}, {misses.value, misses.update}});
}

/// For each of `outcomes`, a total with an element for each threshold.
std::vector<Total> totals_at(const std::vector<double>& thresholds, const Input& labels,
                             const Input& scores, const Input& weights,
                             const std::vector<Outcome>& outcomes = {
                                 kTruePositive, kFalseNegative, kTrueNegative, kFalsePositive}) {
  const auto [wanted, given] = paired(labels, scores, float32);
  const Output checked = require_probabilities(given);
  const std::vector<Output> counts =
      count_outcomes(wanted, checked, thresholds, weights_for(checked, weights), outcomes);
  std::vector<Total> totals;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    totals.push_back(add_total(name_of(outcomes[i]), counts[i], {std::ssize(thresholds)}));
  }
  return totals;
}

Metric share_at(const std::vector<double>& thresholds, Outcome rest, const Input& labels,
                const Input& scores, const Input& weights) {
  return metric_of([](const Counts& n) { return n[0] / (kEpsilon + n[0] + n[1]); },
                   totals_at(thresholds, labels, scores, weights, {kTruePositive, rest}));
}

/// Those of `count` evenly spaced thresholds that lie between 0 and 1.
std::vector<double> inner_thresholds(int count) {
  std::vector<double> thresholds;
  for (int i = 1; i < count - 1; ++i) thresholds.push_back(static_cast<double>(i) / (count - 1));
  return thresholds;
}

std::vector<double> with_ends(std::vector<double> thresholds, double last = 1 + kEpsilon) {
  std::ranges::sort(thresholds);
  thresholds.insert(thresholds.begin(), -kEpsilon);
  thresholds.push_back(last);
  return thresholds;
}

Output but_last(const Input& x) { return subscript(x, {Subscript::range({}, -1)}); }
Output but_first(const Input& x) { return subscript(x, {Subscript::range(1)}); }
Output backwards(const Input& x) { return subscript(x, {Subscript::range({}, {}, -1)}); }

/// How much `x` falls from each threshold to the next.
Output fall(const Input& x) {
  const Output before = but_last(x);
  return before - but_first(x);
}

/// The totals that totals_at() gives unless it is asked for others.
struct Confusion {
  explicit Confusion(const Counts& n) : tp(n[0]), fn(n[1]), tn(n[2]), fp(n[3]) {}

  Output sensitivity() const { return tp / (tp + fn + kEpsilon); }
  Output specificity() const { return tn / (tn + fp + kEpsilon); }

  Input tp;
  Input fn;
  Input tn;
  Input fp;
};

Output area_under(const Confusion& n, const AucOptions& options) {
  const bool is_roc = options.curve == Curve::kRoc;
  if (!is_roc && options.summation == Summation::kCarefulInterpolation) {
    return interpolated_precision_area(n.tp, n.fp, n.fn);
  }
  constexpr double kSmoothing = 1e-6;
  const auto smoothed_share = [&](const Input& rest) {
    const Output part = n.tp + kSmoothing;
    return part / (n.tp + rest + kSmoothing);
  };
  const Output found = smoothed_share(n.fn);
  const Output x = is_roc ? n.fp / (n.fp + n.tn + kSmoothing) : found;
  const Output y = is_roc ? found : smoothed_share(n.fp);
  const Output widths = fall(x);
  const Output left = but_last(y);
  const Output right = but_first(y);
  const Output heights = options.summation == Summation::kMinoring ? call("Minimum", {left, right})
                         : options.summation == Summation::kMajoring
                             ? call("Maximum", {left, right})
                             : (left + right) / 2;
  return reduce_sum(widths * heights);
}

/// The element of `wanted` at the first place where `rates` is nearest to `target`.
Output where_nearest(Output wanted, Output rates, double target) {
  return subscript(wanted, {argmin(abs(rates - target))});
}

void check_rate(std::string_view what, double rate) {
  if (!(rate >= 0 && rate <= 1)) fail(Code::kBadValue, "the {} is {}, not in [0, 1]", what, rate);
}

}  // namespace

Output require_probabilities(const Input& scores) {
  const Output given = convert(scores);
  const Output is_not_negative = given >= 0;
  const Output in_range = reduce_all(apply_operator(Operator::kAnd, is_not_negative, given <= 1));
  const ControlDependencies checked(
      {assert_that(in_range, {"predictions must be in [0, 1]", given})});
  return identity(given, "control_dependency");
}

std::vector<Output> count_outcomes(const Input& labels, const Input& scores,
                                   const std::vector<double>& thresholds, const Input& weights,
                                   const std::vector<Outcome>& outcomes) {
  const auto as_row = [](const Input& x) { return reshape(x, {1, -1}); };
  const Output row = as_row(scores);
  const Output is_above =
      row > subscript(constant(thresholds, float32), {Subscript::all(), Subscript::new_axis()});
  const Output is_positive = as_row(cast(labels, DType::kBool));
  const Output factors = as_row(weights);
  std::vector<Output> counts;
  for (const Outcome outcome : outcomes) {
    counts.push_back(reduce_sum(hits_of(outcome, is_positive, is_above) * factors, 1));
  }
  return counts;
}

Output interpolated_precision_area(const Input& tp, const Input& fp, const Input& fn) {
  const Output predicted = tp + fp;
  const Output gained = fall(tp);
  const Output slope = ratio(gained, fall(predicted));
  const Output earlier = but_last(predicted);
  const Output growth = losses::safe_divide(earlier, but_first(predicted));
  const Output safe_growth = call("Select", {growth > 0, growth, ones_like(growth)});
  const Output found = but_first(tp);
  const Output intercept = found - slope * but_first(predicted);
  const Output strips = slope * (gained + intercept * call("Log", {safe_growth}));
  const Output still_found = but_first(tp);
  return reduce_sum(ratio(strips, still_found + but_first(fn)));
}

Metric count(Outcome outcome, const Input& labels, const Input& predictions, const Input& weights,
             const Name& name) {
  const OpScope scope(name, name_of(outcome), {labels, predictions, weights});
  const losses::Compared both = paired(labels, predictions, DType::kBool);
  const Output hits = hits_of(outcome, both.labels, both.predictions);
  const Total total = add_total("count", reduce_sum(hits * weights_for(hits, weights)));
  return metric_of([](const Counts& n) { return identity(n[0]); }, {total});
}

Metric precision(const Input& labels, const Input& predictions, const Input& weights,
                 const Name& name) {
  const OpScope scope(name, "precision", {labels, predictions, weights});
  return share_of_true_positives(kFalsePositive, labels, predictions, weights);
}

Metric recall(const Input& labels, const Input& predictions, const Input& weights,
              const Name& name) {
  const OpScope scope(name, "recall", {labels, predictions, weights});
  return share_of_true_positives(kFalseNegative, labels, predictions, weights);
}

Metric count_at_thresholds(Outcome outcome, const Input& labels, const Input& scores,
                           const std::vector<double>& thresholds, const Input& weights,
                           const Name& name) {
  const OpScope scope(name, name_of(outcome), {labels, scores, weights});
  return metric_of([](const Counts& n) { return n[0]; },
                   totals_at(thresholds, labels, scores, weights, {outcome}));
}

Metric precision_at_thresholds(const Input& labels, const Input& scores,
                               const std::vector<double>& thresholds, const Input& weights,
                               const Name& name) {
  const OpScope scope(name, "precision_at_thresholds", {labels, scores, weights});
  return share_at(thresholds, kFalsePositive, labels, scores, weights);
}

Metric recall_at_thresholds(const Input& labels, const Input& scores,
                            const std::vector<double>& thresholds, const Input& weights,
                            const Name& name) {
  const OpScope scope(name, "recall_at_thresholds", {labels, scores, weights});
  return share_at(thresholds, kFalseNegative, labels, scores, weights);
}

Metric sensitivity_at_specificity(const Input& labels, const Input& scores, double specificity,
                                  const Input& weights, int num_thresholds, const Name& name) {
  check_rate("specificity", specificity);
  const OpScope scope(name, "sensitivity_at_specificity", {labels, scores, weights});
  return metric_of(
      [&](const Counts& totals) {
        const Confusion n(totals);
        const Output wanted = n.sensitivity();
        return where_nearest(wanted, n.specificity(), specificity);
      },
      totals_at(with_ends(inner_thresholds(num_thresholds)), labels, scores, weights));
}

Metric specificity_at_sensitivity(const Input& labels, const Input& scores, double sensitivity,
                                  const Input& weights, int num_thresholds, const Name& name) {
  check_rate("sensitivity", sensitivity);
  const OpScope scope(name, "specificity_at_sensitivity", {labels, scores, weights});
  const auto thresholds = with_ends(inner_thresholds(num_thresholds), 1 - kEpsilon);
  return metric_of(
      [&](const Counts& totals) {
        // Of thresholds that are equally near, the highest counts.
        const Confusion n(totals);
        const Output rates = backwards(n.sensitivity());
        return where_nearest(backwards(n.specificity()), rates, sensitivity);
      },
      totals_at(thresholds, labels, scores, weights));
}

Metric auc(const Input& labels, const Input& scores, const AucOptions& options, const Name& name) {
  const OpScope scope(name, "auc", {labels, scores, options.weights});
  const auto thresholds =
      with_ends(options.thresholds.value_or(inner_thresholds(options.num_thresholds)));
  return metric_of([&](const Counts& totals) { return area_under(Confusion(totals), options); },
                   totals_at(thresholds, labels, scores, options.weights));
}

}  // namespace suiro::metrics
