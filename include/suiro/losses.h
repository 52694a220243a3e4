// Losses that weigh each example and reduce to one number, as those of tf.losses do:
//
//   Output loss = losses::sparse_softmax_cross_entropy(labels, logits);
//
// Labels and predictions have one shape, unless a comment says otherwise.
#pragma once

#include <cstdint>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro::losses {

/// How the weighted losses become one number. A division by zero gives 0.
enum class Reduction : std::uint8_t {
  kNone,  ///< They do not: the result has their shape.
  kSum,
  kMean,                 ///< Their sum over that of the weights.
  kSumOverBatchSize,     ///< Their sum over their number.
  kSumByNonzeroWeights,  ///< Their sum over the number of weights that are not zero.
};

struct Options {
  /// A scalar, or of the losses' rank with each size equal to theirs or 1.
  Input weights = 1.0;
  Reduction reduction = Reduction::kSumByNonzeroWeights;
};

/// Weighs and reduces losses of your own, in float32.
Output compute_weighted_loss(const Input& losses, const Options& options = {},
                             const Name& name = {});

Output absolute_difference(const Input& labels, const Input& predictions,
                           const Options& options = {}, const Name& name = {});
Output mean_squared_error(const Input& labels, const Input& predictions,
                          const Options& options = {}, const Name& name = {});
/// Half the squared error up to `delta`, and linear beyond.
Output huber_loss(const Input& labels, const Input& predictions, const Input& delta = 1.0,
                  const Options& options = {}, const Name& name = {});
/// One minus the dot product of unit vectors along `axis`.
Output cosine_distance(const Input& labels, const Input& predictions, const Input& axis,
                       const Options& options = {}, const Name& name = {});
/// The squared error in the differences within each example, summed over the examples.
Output mean_pairwise_squared_error(const Input& labels, const Input& predictions,
                                   const Input& weights = 1.0, const Name& name = {});

/// The shortfall from a margin of one, for labels of 0 and 1.
Output hinge_loss(const Input& labels, const Input& logits, const Options& options = {},
                  const Name& name = {});
/// The cross-entropy of probabilities, to which `epsilon` is added.
Output log_loss(const Input& labels, const Input& predictions, const Input& epsilon = 1e-7,
                const Options& options = {}, const Name& name = {});
/// The cross-entropy of independent labels, which `smoothing` moves towards a half.
Output sigmoid_cross_entropy(const Input& labels, const Input& logits, double smoothing = 0,
                             const Options& options = {}, const Name& name = {});
/// The cross-entropy of distributions, which `smoothing` moves towards the uniform one.
Output softmax_cross_entropy(const Input& labels, const Input& logits, double smoothing = 0,
                             const Options& options = {}, const Name& name = {});
/// `labels` are class numbers, and have the shape of `logits` without its last axis.
Output sparse_softmax_cross_entropy(const Input& labels, const Input& logits,
                                    const Options& options = {}, const Name& name = {});

}  // namespace suiro::losses

#pragma GCC visibility pop
