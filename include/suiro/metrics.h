// Metrics that accumulate over batches, as those of tf.metrics do:
//
//   const metrics::Metric right = metrics::accuracy(labels, argmax(logits, 1));
//   session.run(local_variables_initializer());
//   for (...) session.run(right.update, {...});
//   std::cout << session.run(right.value);
//
// Their totals are local variables, so local_variables_initializer() starts them again, and no
// checkpoint holds them. Labels and predictions have one shape, but for a last axis of size 1.
// `weights` is absent, a scalar, or of their rank with each size equal to theirs or 1.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro::metrics {

struct Metric {
  /// Of the batches so far. A ratio of nothing to nothing is 0.
  Output value;
  /// Adds a batch, and gives the new value.
  Output update;
};

Metric mean(const Input& values, const Input& weights = {}, const Name& name = {});
/// The mean of each element. The shape of `values` must be known.
Metric mean_tensor(const Input& values, const Input& weights = {}, const Name& name = {});
/// The share of the values that are less than `threshold`.
Metric percentage_below(const Input& values, const Input& threshold, const Input& weights = {},
                        const Name& name = {});

Metric mean_absolute_error(const Input& labels, const Input& predictions, const Input& weights = {},
                           const Name& name = {});
Metric mean_squared_error(const Input& labels, const Input& predictions, const Input& weights = {},
                          const Name& name = {});
Metric root_mean_squared_error(const Input& labels, const Input& predictions,
                               const Input& weights = {}, const Name& name = {});
/// The mean of the absolute errors over `normalizer`, counting 0 where that is 0.
Metric mean_relative_error(const Input& labels, const Input& predictions, const Input& normalizer,
                           const Input& weights = {}, const Name& name = {});
/// One minus the mean dot product of unit vectors along `axis`.
Metric mean_cosine_distance(const Input& labels, const Input& predictions, const Input& axis,
                            const Input& weights = {}, const Name& name = {});

// For these, labels and predictions are class numbers.

Metric accuracy(const Input& labels, const Input& predictions, const Input& weights = {},
                const Name& name = {});
/// The mean of the classes' accuracies. The update gives each of them.
Metric mean_per_class_accuracy(const Input& labels, const Input& predictions, std::int64_t classes,
                               const Input& weights = {}, const Name& name = {});
/// The mean, over the classes seen, of intersection over union. The update gives the confusion
/// matrix.
Metric mean_iou(const Input& labels, const Input& predictions, std::int64_t classes,
                const Input& weights = {}, const Name& name = {});
/// How often, in one batch, each label (by row) goes with each prediction (by column). With no
/// `classes`, it is as large as they need.
Output confusion_matrix(const Input& labels, const Input& predictions, const Input& classes = {},
                        const Input& weights = {}, DType dtype = int32, const Name& name = {});

// For these, a label or a prediction is positive unless it is 0 or false.

enum class Outcome : std::uint8_t { kTruePositive, kFalseNegative, kTrueNegative, kFalsePositive };

/// The total weight of the examples that have this outcome.
Metric count(Outcome outcome, const Input& labels, const Input& predictions,
             const Input& weights = {}, const Name& name = {});
/// The share of the positive predictions that are right.
Metric precision(const Input& labels, const Input& predictions, const Input& weights = {},
                 const Name& name = {});
/// The share of the positive labels that are predicted.
Metric recall(const Input& labels, const Input& predictions, const Input& weights = {},
              const Name& name = {});

// For these, a score is positive if it is above a threshold. One outside [0, 1] fails the run.

Metric count_at_thresholds(Outcome outcome, const Input& labels, const Input& scores,
                           const std::vector<double>& thresholds, const Input& weights = {},
                           const Name& name = {});
Metric precision_at_thresholds(const Input& labels, const Input& scores,
                               const std::vector<double>& thresholds, const Input& weights = {},
                               const Name& name = {});
Metric recall_at_thresholds(const Input& labels, const Input& scores,
                            const std::vector<double>& thresholds, const Input& weights = {},
                            const Name& name = {});

/// The share of the positives that are found, at the threshold that comes nearest to `specificity`.
Metric sensitivity_at_specificity(const Input& labels, const Input& scores, double specificity,
                                  const Input& weights = {}, int num_thresholds = 200,
                                  const Name& name = {});
/// The share of the negatives that are found, at the threshold that comes nearest to `sensitivity`.
Metric specificity_at_sensitivity(const Input& labels, const Input& scores, double sensitivity,
                                  const Input& weights = {}, int num_thresholds = 200,
                                  const Name& name = {});

enum class Curve : std::uint8_t { kRoc, kPrecisionRecall };
/// The height of a strip between two thresholds.
enum class Summation : std::uint8_t {
  kTrapezoidal,
  kCarefulInterpolation,  ///< Integrates precision exactly. For kRoc it is kTrapezoidal.
  kMinoring,
  kMajoring,
};
struct AucOptions {
  Input weights = {};
  Curve curve = Curve::kRoc;
  Summation summation = Summation::kTrapezoidal;
  /// Evenly spaced, from 0 to 1.
  int num_thresholds = 200;
  /// Replaces those between 0 and 1.
  std::optional<std::vector<double>> thresholds = {};
};
/// The area under a curve.
Metric auc(const Input& labels, const Input& scores, const AucOptions& options = {},
           const Name& name = {});

}  // namespace suiro::metrics

#pragma GCC visibility pop
