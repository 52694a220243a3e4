// The parts of metrics that keep no totals, which Keras's metrics use too.
#pragma once

#include <vector>

#include "suiro/metrics.h"

namespace suiro::metrics {

/// `scores`, or a failure in the run if any is outside [0, 1].
Output require_probabilities(const Input& scores);
/// For each of `outcomes`, its weight at each threshold. `weights` has the shape of `scores`.
std::vector<Output> count_outcomes(const Input& labels, const Input& scores,
                                   const std::vector<double>& thresholds, const Input& weights,
                                   const std::vector<Outcome>& outcomes);
/// The area under the precision-recall curve, from the counts at each threshold. Between two, it
/// takes the true positives to be linear in the predicted ones.
Output interpolated_precision_area(const Input& tp, const Input& fp, const Input& fn);
/// Intersection over union in a confusion matrix, averaged over the classes that occur.
Output mean_class_iou(const Input& counts);

}  // namespace suiro::metrics
