// The layers and losses of neural networks. Activations such as relu are in suiro/ops.h.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "suiro/build.h"
#include "suiro/random.h"

#pragma GCC visibility push(default)

namespace suiro {

/// A size along both axes of an image. One number stands for both.
struct Size2D {
  Size2D(std::int64_t both) : height(both), width(both) {}
  Size2D(std::int64_t height, std::int64_t width) : height(height), width(width) {}

  std::int64_t height;
  std::int64_t width;
};

enum class Padding : std::uint8_t {
  kSame,   ///< As much as makes the output's size the input's over the stride, rounded up.
  kValid,  ///< None.
};

enum class DataFormat : std::uint8_t {
  kChannelsLast,  ///< [batch, height, width, channels], which is the faster.
  kChannelsFirst,
};

struct ConvOptions {
  Size2D strides = 1;
  Padding padding = Padding::kSame;
  Size2D dilations = 1;
  DataFormat format = DataFormat::kChannelsLast;
};

/// `filter` is [height, width, input channels, output channels].
Output conv2d(const Input& x, const Input& filter, const ConvOptions& options = {},
              const Name& name = {});
/// `x` has no height, and nor has `filter`. The options' widths apply.
Output conv1d(const Input& x, const Input& filter, const ConvOptions& options = {},
              const Name& name = {});
/// The transpose of the conv2d() that would take an input of `shape` to one of the shape of `x`.
Output conv2d_transpose(const Input& x, const Input& filter, const Input& shape,
                        const ConvOptions& options = {}, const Name& name = {});
/// Convolves each channel on its own. `filter` is [height, width, channels, outputs for each].
Output depthwise_conv2d(const Input& x, const Input& filter, const ConvOptions& options = {},
                        const Name& name = {});
/// depthwise_conv2d(), and then a conv2d() of one pixel that mixes the channels.
Output separable_conv2d(const Input& x, const Input& depthwise_filter,
                        const Input& pointwise_filter, const ConvOptions& options = {},
                        const Name& name = {});

struct PoolOptions {
  std::optional<Size2D> strides = {};  ///< The window's size if absent.
  Padding padding = Padding::kSame;
  DataFormat format = DataFormat::kChannelsLast;
};

/// Padding is never the maximum, and is not counted in an average.
Output max_pool(const Input& x, Size2D window, const PoolOptions& options = {},
                const Name& name = {});
Output avg_pool(const Input& x, Size2D window, const PoolOptions& options = {},
                const Name& name = {});

/// Adds a vector with one value for each channel.
Output bias_add(const Input& x, const Input& bias, DataFormat format = DataFormat::kChannelsLast,
                const Name& name = {});
/// matmul(x, weights) + biases.
Output xw_plus_b(const Input& x, const Input& weights, const Input& biases, const Name& name = {});

Output softmax(const Input& logits, const Input& axis = -1, const Name& name = {});
Output log_softmax(const Input& logits, const Input& axis = -1, const Name& name = {});

/// The loss for each distribution that `labels` has along `axis`.
Output softmax_cross_entropy_with_logits(const Input& labels, const Input& logits, int axis = -1,
                                         const Name& name = {});
/// `labels` are class numbers, and have the shape of `logits` without its last axis.
Output sparse_softmax_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                                const Name& name = {});
/// The loss for each element, whose label is the probability that it is positive.
Output sigmoid_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                         const Name& name = {});
/// As the last, with the positives' part of the loss multiplied by `positive_weight`.
Output weighted_cross_entropy_with_logits(const Input& labels, const Input& logits,
                                          const Input& positive_weight, const Name& name = {});

struct DropoutOptions {
  Input noise_shape = {};  ///< Of the random choices, which are broadcast. That of `x` if absent.
  Seed seed = {};
};
/// Zeroes each element with probability `rate`, and scales the others to keep the expected sum.
Output dropout(const Input& x, const Input& rate, const DropoutOptions& options = {},
               const Name& name = {});

enum class Partitioning : std::uint8_t {
  kMod,  ///< Rows are dealt to the shards in turn.
  kDiv,  ///< Each shard has a run of rows.
};
struct EmbeddingOptions {
  Partitioning partitioning = Partitioning::kMod;
  Input max_norm = {};  ///< Rows whose L2 norm is greater are scaled down to it.
};
/// Rows `ids` of `table`, which is a tensor or a list of its shards. The gradient is sparse.
Output embedding_lookup(const Input& table, const Input& ids, const EmbeddingOptions& options = {},
                        const Name& name = {});

struct Moments {
  Output mean;
  Output variance;
};
Moments moments(const Input& x, const Input& axes, bool keep_dims = false, const Name& name = {});

/// (x - mean) / sqrt(variance + epsilon) * scale + offset. `offset` and `scale` may be absent.
Output batch_normalization(const Input& x, const Input& mean, const Input& variance,
                           const Input& offset, const Input& scale, const Input& epsilon,
                           const Name& name = {});

struct BatchNormOptions {
  /// The statistics to normalise by, for inference. If they are absent, the batch's own are used.
  Input mean = {};
  Input variance = {};
  double epsilon = 0.001;
  DataFormat format = DataFormat::kChannelsLast;
};
struct BatchNorm {
  Output y;
  Output mean;
  Output variance;  ///< If it is the batch's, the unbiased estimate.
};
/// Normalises each channel of a batch of images, in one op.
BatchNorm fused_batch_norm(const Input& x, const Input& scale, const Input& offset,
                           const BatchNormOptions& options = {}, const Name& name = {});

/// The share of the elements that are zero, as a float32.
Output zero_fraction(const Input& x, const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
