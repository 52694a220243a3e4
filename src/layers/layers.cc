#include "suiro/layers.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "graph/node.h"
#include "layers/arithmetic.h"
#include "layers/checks.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro::layers {
namespace {

/// A layer's call: its name scope, and its input as a tensor.
struct LayerCall {
  LayerCall(const Layer& layer, const Input& given)
      : graph(graph_with(given)), scope(layer.scope(graph), "", {given}), x(convert(given)) {}

  Graph graph;
  OpScope scope;
  Output x;
};

ConvOptions geometry_of(const ConvLayerOptions& options) {
  return {options.strides, options.padding, options.dilations, options.format};
}

int channel_axis(DataFormat format) { return format == DataFormat::kChannelsFirst ? 1 : -1; }

/// Half-precision statistics would be too coarse.
DType statistics_type(DType dtype) { return dtype == float16 ? float32 : dtype; }

Operation move_average(const Input& average, Output value, Output momentum) {
  const NameScope scope("AssignMovingAvg");
  return assign_sub(average, average_step(average, value, momentum), scope.prefix()).op();
}

/// `x` as images whose channels are its own.
Output as_images(Output x, DataFormat format, std::int64_t channels) {
  if (x.shape().rank() == 4) return x;
  if (format == DataFormat::kChannelsLast) return reshape(x, {-1, 1, 1, channels});
  return reshape(x, {subscript(shape(x), {0}), channels, 1, -1});
}

}  // namespace

struct Layer::State {
  /// "layer 'dense' (model.cc:12)"
  std::string describe() const {
    const std::string where = detail::describe(name.where);
    return fmt::format("layer '{}'{}",
                       prefix.empty() ? name.text : prefix.substr(0, prefix.size() - 1),
                       where.empty() ? "" : " (" + where + ")");
  }

  Name name;
  /// Empty until the first call.
  std::string prefix = {};
  std::vector<std::pair<std::string, Variable>> weights = {};
};

Layer::Layer(const Name& name, std::string_view usual_name)
    : state_(std::make_shared<State>(State{name.value_or(usual_name)})) {}

Layer::~Layer() = default;

std::vector<Variable> Layer::variables() const {
  std::vector<Variable> all;
  for (const auto& entry : state_->weights) all.push_back(entry.second);
  return all;
}

Variable Layer::variable(std::string_view name) const {
  std::string names;
  for (const auto& [own, variable] : state_->weights) {
    if (own == name) return variable;
    names += (names.empty() ? "" : ", ") + own;
  }
  fail(Code::kBadKey, "{} has no variable '{}'; {}", state_->describe(), name,
       names.empty() ? "call it first" : "it has " + names);
}

Name Layer::scope(const Graph& graph) const {
  if (state_->prefix.empty()) state_->prefix = NameScope(state_->name.text, graph).prefix();
  return {state_->prefix, state_->name.where};
}

Variable Layer::weight(std::string_view name, const Shape& shape, const Initializer& initializer,
                       DType dtype, bool trainable) const {
  for (const auto& [own, variable] : state_->weights) {
    if (own != name) continue;
    if (variable.shape() == shape && variable.dtype() == dtype) return variable;
    fail(Code::kBadValue,
         "{} has a {} {} of shape {}, but this input needs a {} one of shape {}; give it a layer "
         "of its own",
         state_->describe(), variable.dtype(), name, variable.shape(), dtype, shape);
  }
  if (!is_floating(dtype) && !is_complex(dtype)) {
    fail(Code::kBadType, "{} cannot take {}; cast it to float32", state_->describe(), dtype);
  }
  const OpScope inside(scope(default_graph()), "");
  const Variable variable(shape, initializer, {.dtype = dtype, .trainable = trainable},
                          std::string(name));
  state_->weights.emplace_back(name, variable);
  return variable;
}

std::int64_t Layer::known_size(const Input& x, int axis) const {
  const Shape shape = x.shape();
  if (shape.rank() < 2 || shape.dim(axis) == kUnknown) {
    fail(Code::kBadValue,
         "{} needs a batch axis, and a known size along axis {}, but its input has shape {}; use "
         "set_shape or reshape",
         state_->describe(), axis, shape);
  }
  return shape.dim(axis);
}

Dense::Dense(std::int64_t units, DenseOptions options, const Name& name)
    : Layer(name, "dense"), units_(positive(units, "units")), options_(std::move(options)) {}

Output Dense::operator()(const Input& x) const {
  const LayerCall c(*this, x);
  const DType dtype = c.x.dtype();
  const Variable kernel =
      weight("kernel", {known_size(c.x, -1), units_}, options_.kernel_initializer, dtype);
  if (!options_.use_bias) return apply_dense(c.x, kernel, {});
  return apply_dense(c.x, kernel, weight("bias", {units_}, options_.bias_initializer, dtype));
}

Conv2D::Conv2D(std::int64_t filters, Size2D window, ConvLayerOptions options, const Name& name)
    : Layer(name, "conv2d"),
      filters_(positive(filters, "filters")),
      window_(positive(window.height, "the window's height"),
              positive(window.width, "the window's width")),
      options_(std::move(options)) {}

Output Conv2D::operator()(const Input& x) const {
  const LayerCall c(*this, x);
  const std::int64_t channels = known_size(c.x, channel_axis(options_.format));
  const Variable kernel = weight("kernel", {window_.height, window_.width, channels, filters_},
                                 options_.kernel_initializer, c.x.dtype());
  if (!options_.use_bias) return conv2d(c.x, kernel, geometry_of(options_));
  const Variable bias = weight("bias", {filters_}, options_.bias_initializer, c.x.dtype());
  return bias_add(conv2d(c.x, kernel, geometry_of(options_)), bias, options_.format);
}

Conv1D::Conv1D(std::int64_t filters, std::int64_t window, ConvLayerOptions options,
               const Name& name)
    : Layer(name, "conv1d"),
      filters_(positive(filters, "filters")),
      window_(positive(window, "the window")),
      options_(std::move(options)) {}

Output Conv1D::operator()(const Input& x) const {
  const LayerCall c(*this, x);
  const std::int64_t channels = known_size(c.x, channel_axis(options_.format));
  const Variable kernel =
      weight("kernel", {window_, channels, filters_}, options_.kernel_initializer, c.x.dtype());
  if (!options_.use_bias) return conv1d(c.x, kernel, geometry_of(options_));
  const Variable bias = weight("bias", {filters_}, options_.bias_initializer, c.x.dtype());
  return bias_add(conv1d(c.x, kernel, geometry_of(options_)), bias, options_.format);
}

BatchNormalization::BatchNormalization(const BatchNormalizationOptions& options, const Name& name)
    : Layer(name, "batch_normalization"), options_(options) {
  if (!(options.momentum >= 0 && options.momentum <= 1)) {
    fail(Code::kBadValue, "the momentum is {}, but must be in [0, 1]", options.momentum);
  }
}

Output BatchNormalization::operator()(const Input& x, const Input& training) const {
  const LayerCall c(*this, x);
  const std::int64_t channels = known_size(c.x, channel_axis(options_.format));
  const DType dtype = statistics_type(c.x.dtype());
  const NormalizationWeights weights = {
      weight("gamma", {channels}, initializers::ones(), dtype),
      weight("beta", {channels}, initializers::zeros(), dtype),
      weight("moving_mean", {channels}, initializers::zeros(), dtype, /*trainable=*/false),
      weight("moving_variance", {channels}, initializers::ones(), dtype, /*trainable=*/false)};
  const Output images = as_images(c.x, options_.format, channels);
  const auto branch = [&](bool is_training) {
    return [&, is_training] {
      const NormalizedImages result = normalize_images(
          images, weights, is_training, options_.momentum, options_.epsilon, options_.format);
      if (!is_training) return std::vector<Input>{result.y};
      const ControlDependencies after(
          {move_average(weights.moving_mean, result.mean, result.momentum),
           move_average(weights.moving_variance, result.variance, result.momentum)});
      return std::vector<Input>{identity(result.y)};
    };
  };
  Output y = choose(training, branch(true), branch(false))[0];
  if (images != c.x) y = reshape(y, shape(c.x));
  y.set_shape(c.x.shape());
  return y;
}

LayerNormalization::LayerNormalization(double epsilon, const Name& name)
    : Layer(name, "layer_normalization"), epsilon_(epsilon) {}

Output LayerNormalization::operator()(const Input& x) const {
  const LayerCall c(*this, x);
  const Shape shape = {known_size(c.x, -1)};
  const Variable scale = weight("gamma", shape, initializers::ones(), c.x.dtype());
  const Variable offset = weight("beta", shape, initializers::zeros(), c.x.dtype());
  return standardize(c.x, std::vector{-1}, offset, scale, epsilon_);
}

Embedding::Embedding(std::int64_t rows, std::int64_t width, EmbeddingLayerOptions options,
                     const Name& name)
    : Layer(name, "embedding"),
      shape_{positive(rows, "rows"), positive(width, "width")},
      options_(std::move(options)) {}

Output Embedding::operator()(const Input& ids) const {
  const LayerCall c(*this, ids);
  return embedding_lookup(weight("embeddings", shape_, options_.initializer, options_.dtype), c.x);
}

Dropout::Dropout(Input rate, DropoutOptions options, Name name)
    : rate_(std::move(rate)), options_(std::move(options)), name_(std::move(name)) {}

Output Dropout::operator()(const Input& x, const Input& training) const {
  const OpScope scope(name_, "dropout", {x});
  return choose(
      training, [&] { return std::vector<Input>{dropout(x, rate_, options_)}; },
      [&] { return std::vector<Input>{identity(x)}; })[0];
}

Output flatten(const Input& x, DataFormat format, const Name& name) {
  const OpScope scope(name, "flatten", {x});
  return apply_flatten(x, format);
}

}  // namespace suiro::layers
