// Layers: functions that own their weights.
//
//   const layers::Dense hidden(128);
//   const layers::Dense scores(10);
//   Output logits = scores(relu(hidden(x)));
//
// A layer adds its variables when it is first called, and sizes them by that input. Later calls
// share them, as do its copies. They have the names that tf.layers gives them, such as
// "dense_1/kernel". Pooling has no weights, and is in suiro/nn.h.
//
// Where a function takes `training`, that is a bool or a bool scalar that each run decides.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/initializers.h"
#include "suiro/nn.h"
#include "suiro/variable.h"

#pragma GCC visibility push(default)

namespace suiro::layers {

/// What holds a layer's weights; derive from it for a layer of your own. It is valid while the
/// graph of its first call lives, and is for one thread at a time.
class Layer {
 public:
  virtual ~Layer();

  /// Oldest first, and none before the first call.
  std::vector<Variable> variables() const;
  /// The one called `name`, such as "kernel". Throws kBadKey if there is none.
  Variable variable(std::string_view name) const;

  /// The layer's name scope, for an OpScope. The first use makes it, within the current one.
  Name scope(const Graph& graph) const;

 protected:
  /// `usual_name` stands in for an empty `name`.
  Layer(const Name& name, std::string_view usual_name);
  Layer(const Layer&) = default;
  Layer& operator=(const Layer&) = default;

  /// The variable called `name`, which the first use adds. Throws if a later one asks for another
  /// shape or type.
  Variable weight(std::string_view name, const Shape& shape, const Initializer& initializer,
                  DType dtype, bool trainable = true) const;
  /// The size of `x` along `axis`. Throws unless it is known.
  std::int64_t known_size(const Input& x, int axis) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

struct DenseOptions {
  bool use_bias = true;
  Initializer kernel_initializer = initializers::glorot_uniform();
  Initializer bias_initializer = initializers::zeros();
};

/// matmul(x, kernel) + bias, on the last axis of `x`.
class Dense : public Layer {
 public:
  explicit Dense(std::int64_t units, DenseOptions options = {}, const Name& name = {});
  Output operator()(const Input& x) const;

 private:
  std::int64_t units_;
  DenseOptions options_;
};

struct ConvLayerOptions {
  Size2D strides = 1;
  Padding padding = Padding::kSame;
  Size2D dilations = 1;
  DataFormat format = DataFormat::kChannelsLast;
  bool use_bias = true;
  Initializer kernel_initializer = initializers::glorot_uniform();
  Initializer bias_initializer = initializers::zeros();
};

/// conv2d(x, kernel) + bias, with `filters` output channels.
class Conv2D : public Layer {
 public:
  Conv2D(std::int64_t filters, Size2D window, ConvLayerOptions options = {}, const Name& name = {});
  Output operator()(const Input& x) const;

 private:
  std::int64_t filters_;
  Size2D window_;
  ConvLayerOptions options_;
};

/// The same for an `x` that has no height. The options' widths apply.
class Conv1D : public Layer {
 public:
  Conv1D(std::int64_t filters, std::int64_t window, ConvLayerOptions options = {},
         const Name& name = {});
  Output operator()(const Input& x) const;

 private:
  std::int64_t filters_;
  std::int64_t window_;
  ConvLayerOptions options_;
};

struct BatchNormalizationOptions {
  /// How much of the moving averages each training step keeps.
  double momentum = 0.99;
  double epsilon = 0.001;
  DataFormat format = DataFormat::kChannelsLast;
};

/// Normalises each channel, then scales it by "gamma" and adds "beta". In training it uses the
/// batch's statistics, and computing the result moves "moving_mean" and "moving_variance" towards
/// the batch's mean and unbiased variance. Otherwise it uses those, and writes nothing.
class BatchNormalization : public Layer {
 public:
  explicit BatchNormalization(const BatchNormalizationOptions& options = {}, const Name& name = {});
  Output operator()(const Input& x, const Input& training) const;

 private:
  BatchNormalizationOptions options_;
};

/// Normalises along the last axis, then scales by "gamma" and adds "beta".
class LayerNormalization : public Layer {
 public:
  explicit LayerNormalization(double epsilon = 0.001, const Name& name = {});
  Output operator()(const Input& x) const;

 private:
  double epsilon_;
};

struct EmbeddingLayerOptions {
  Initializer initializer = initializers::random_uniform(-0.05, 0.05);
  DType dtype = float32;
};

/// The rows `ids` of "embeddings", which is [rows, width]. Its gradient is sparse.
class Embedding : public Layer {
 public:
  Embedding(std::int64_t rows, std::int64_t width, EmbeddingLayerOptions options = {},
            const Name& name = {});
  Output operator()(const Input& ids) const;

 private:
  Shape shape_;
  EmbeddingLayerOptions options_;
};

/// dropout() in training, and otherwise `x`.
class Dropout {
 public:
  explicit Dropout(Input rate, DropoutOptions options = {}, Name name = {});
  Output operator()(const Input& x, const Input& training) const;

 private:
  Input rate_;
  DropoutOptions options_;
  Name name_;
};

/// Joins every axis but the first, with the channels varying fastest.
Output flatten(const Input& x, DataFormat format = DataFormat::kChannelsLast,
               const Name& name = {});

}  // namespace suiro::layers

#pragma GCC visibility pop
