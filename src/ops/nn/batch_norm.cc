// Fused batch normalisation. Its three versions differ only in their signatures.
#include "kernels/batch_norm.h"

#include <algorithm>
#include <cmath>

#include "kernels/reduce.h"
#include "kernels/workspace.h"
#include "ops/epilogue.h"
#include "ops/nn/image_window.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using std::int64_t;

/// The number of channels, which inputs `first` to `last` must each have one value for.
int64_t checked_channels(const ShapeContext& c, const Shape& x, int first, int last) {
  int64_t channels = ImageFormat(c.attrs()).sizes(x, "x").channels;
  for (int i = first; i <= last; ++i) {
    require(c.input(i).is_compatible_with({channels}),
            "x has shape {}, so {} must have shape {}, not {}", x, c.op().inputs[i].name,
            Shape{channels}, c.input(i));
    channels = known_dim(channels, c.input(i).dim(0));
  }
  return channels;
}

Shape with_channels(const ShapeContext& c, const Shape& x, int64_t channels) {
  const ImageFormat format(c.attrs());
  ImageSizes sizes = format.sizes(x, "x");
  sizes.channels = channels;
  return format.shape(sizes);
}

void normalize_shape(ShapeContext& c) {
  const int64_t channels = checked_channels(c, c.input(0), 1, c.attr<bool>("is_training") ? 2 : 4);
  c.set_output(0, with_channels(c, c.input(0), channels));
  for (int i = 1; i < c.num_outputs(); ++i) c.set_output(i, i < 5 ? Shape{channels} : Shape{});
}

void gradient_shape(ShapeContext& c) {
  const Shape x = merge_shapes(c.input(0), c.input(1));
  const int64_t channels = checked_channels(c, x, 2, 4);
  c.set_output(0, with_channels(c, x, channels));
  for (int i = 1; i < 5; ++i) c.set_output(i, {i < 3 ? channels : 0});
}

template <class T>
T normalizing_factor(T scale, T variance, T epsilon) {
  return scale / std::sqrt(variance + epsilon);
}

/// Outputs 3 and 4 are the mean and variance that were used. While training, output 2 is the
/// unbiased estimate of the variance instead.
template <class T>
void normalize(KernelContext& c, ImageOperands<T>& io) {
  const int64_t channels = c.output_shape(1)[0];
  const int64_t rows = c.input(0).size() / channels;
  const bool is_training = c.attr<bool>("is_training");
  T* mean = io.plain.output(3);
  T* variance = io.plain.output(4);
  const kernels::Centered<T> x = {rows, channels, io.input(0), mean};
  const auto average = [&](T* sums) {
    for (int64_t i = 0; i < channels; ++i) sums[i] /= static_cast<T>(rows);
  };
  if (is_training) {
    kernels::sum_columns(dtype_of<T>(), x.x, rows, channels, mean);
    average(mean);
    kernels::sum_centered<T>(x, nullptr, variance);
    average(variance);
  } else {
    std::copy_n(io.plain.input(3), channels, mean);
    std::copy_n(io.plain.input(4), channels, variance);
  }
  std::copy_n(mean, channels, io.plain.output(1));

  const T correction =
      is_training && rows > 1 ? static_cast<T>(rows) / static_cast<T>(rows - 1) : 1;
  const T epsilon = c.attr<float>("epsilon");
  const T* scale = io.plain.input(1);
  T* reported_variance = io.plain.output(2);
  kernels::Workspace<T> factors(channels);
  for (int64_t i = 0; i < channels; ++i) {
    reported_variance[i] = variance[i] * correction;
    factors.data()[i] = normalizing_factor(scale[i], variance[i], epsilon);
  }
  kernels::rescale(
      x, {.scale = factors.data(), .offset = io.plain.input(2), .activation = activation_of(c)},
      io.output());
}

void normalize_kernel(KernelContext& c) {
  const bool has_channels = c.output_shape(1)[0] > 0;
  for (int i = has_channels ? 5 : 0; i < c.num_outputs(); ++i) {
    c.set_output(i, Tensor::zeros(c.output_dtype(i), c.output_shape(i)));
  }
  if (!has_channels) return;
  compute_on_images(c, ImageFormat(c.attrs()),
                    [&]<class T>(ImageOperands<T>& io) { normalize(c, io); });
}

void tabulate_kernel(KernelContext& c) {
  Tensor& table = c.allocate();
  const int64_t channels = table.dim(1);
  dispatch<float, double>(table.dtype(), [&]<class T>() {
    const T epsilon = c.attr<float>("epsilon");
    const T* scale = c.input(0).data<T>();
    const T* variance = c.input(3).data<T>();
    T* factors = std::copy_n(c.input(2).data<T>(), channels, table.data<T>());
    for (int64_t i = 0; i < channels; ++i) {
      factors[i] = normalizing_factor(scale[i], variance[i], epsilon);
    }
    std::copy_n(c.input(1).data<T>(), channels, factors + channels);
  });
}

NormalizesChannels normalizes_channels() {
  static const auto* const tabulate =
      new OpDef{.type = "NormalizationTable", .kernel_function = tabulate_kernel};
  const auto applies = [](const Attrs& attrs) {
    return !attrs.find("is_training")->as<bool>() && !ImageFormat(attrs).has_channels_first();
  };
  return {applies, tabulate};
}

template <class T>
void differentiate(KernelContext& c, ImageOperands<T>& io) {
  const int64_t channels = c.output_shape(1)[0];
  const int64_t rows = c.input(0).size() / channels;
  const T* grad = io.input(0);
  const kernels::Centered<T> x = {rows, channels, io.input(1), io.plain.input(3)};
  T* scale_grad = io.plain.output(1);
  T* offset_grad = io.plain.output(2);
  kernels::sum_centered(x, grad, scale_grad);
  kernels::sum_columns(dtype_of<T>(), grad, rows, channels, offset_grad);

  const bool is_training = c.attr<bool>("is_training");
  const T epsilon = c.attr<float>("epsilon");
  const T* scale = io.plain.input(2);
  const T* variance = io.plain.input(4);
  kernels::Workspace<T> space(3 * channels);
  T* factors = space.data();
  T* slopes = factors + channels;
  T* offsets = slopes + channels;
  for (int64_t i = 0; i < channels; ++i) {
    const T inverse = 1 / std::sqrt(variance[i] + epsilon);
    scale_grad[i] *= inverse;
    factors[i] = scale[i] * inverse;
    // While training, each element also moves the statistics.
    slopes[i] = -factors[i] * inverse * scale_grad[i] / static_cast<T>(rows);
    offsets[i] = is_training ? -factors[i] * offset_grad[i] / static_cast<T>(rows) : 0;
  }
  if (is_training) {
    kernels::rescale(x, {slopes, offsets, grad, factors}, io.output());
  } else {
    kernels::rescale<T>({rows, channels, grad, offsets}, {factors, offsets}, io.output());
  }
}

void gradient_kernel(KernelContext& c) {
  c.allocate(3);
  c.allocate(4);
  if (c.input(0).size() == 0) {
    for (int i = 0; i < 3; ++i)
      c.set_output(i, Tensor::zeros(c.output_dtype(i), c.output_shape(i)));
    return;
  }
  compute_on_images(c, ImageFormat(c.attrs()),
                    [&]<class T>(ImageOperands<T>& io) { differentiate(c, io); });
}

/// As in TensorFlow, nothing flows through the statistics, whether given or returned.
void normalize_gradient(GradientContext& g) {
  const int first = 3;
  std::vector<Input> inputs = {g.grad(), g.input(0), g.input(1)};
  for (int i = first; i < g.op().num_outputs(); ++i) {
    inputs.emplace_back(i < 5 && !g.attr<bool>("is_training") ? g.input(i) : g.output(i));
  }
  const std::string type =
      "FusedBatchNormGrad" + g.op().type().substr(std::string_view("FusedBatchNorm").size());
  const Operation grads = create_op(type, inputs, g.op().attrs());
  for (int i = 0; i < first; ++i) g.set(i, grads.output(i));
}

/// Spells the gradient out in plain ops, and differentiates those.
void second_gradient(GradientContext& g) {
  using Integers = std::vector<int>;
  const bool channels_first = ImageFormat(g.op().attrs()).has_channels_first();
  const Input axes = channels_first ? Integers{0, 2, 3} : Integers{0, 1, 2};
  const auto per_channel = [&](Output v) { return channels_first ? reshape(v, {-1, 1, 1}) : v; };
  const auto mean_of = [&](Output v) { return reduce_mean(v, axes, true); };
  const std::vector<Output> leaves = {identity(g.input(0)), identity(g.input(1)),
                                      identity(g.input(2))};
  const DType dtype = leaves[2].dtype();
  const bool is_training = g.attr<bool>("is_training");

  const Output grad = cast(leaves[0], dtype);
  const Output x = cast(leaves[1], dtype);
  const Output centered = x - (is_training ? mean_of(x) : per_channel(g.input(3)));
  const Output variance = is_training ? mean_of(centered * centered) : per_channel(g.input(4));
  const Output inverse = call("Rsqrt", {variance + g.attr<float>("epsilon")});
  const Output normalized = centered * inverse;
  const Output moved =
      is_training ? grad - mean_of(grad) - normalized * mean_of(grad * normalized) : grad;
  const Output x_grad = cast(moved * (per_channel(leaves[2]) * inverse), leaves[1].dtype());

  const std::vector<Gradient> results =
      gradients({x_grad, reduce_sum(grad * normalized, axes), reduce_sum(grad, axes)},
                {leaves.begin(), leaves.end()},
                {.grad_ys = {g.grad(0), g.grad(1), g.grad(2)}, .stop_gradients = leaves});
  for (int i = 0; i < 3; ++i) g.set(i, results[i]);
}

void register_version(Registry& ops, int version) {
  const std::string suffix = version == 1 ? "" : fmt::format("V{}", version);
  const char* statistic = version == 1 ? "T" : "U";
  const std::string attrs = fmt::format(
      "{}, epsilon: float = 0.0001, data_format: 'NHWC'|'NCHW' = 'NHWC', is_training: bool = true",
      version == 1 ? "T: float32|float64" : "T: floating, U: float32|float64");
  const char* extra = version == 3 ? ", reserve_space_3: U" : "";
  ops.add(
         "FusedBatchNorm" + suffix,
         fmt::format(
             "(x: T, scale: {0}, offset: {0}, mean: {0}, variance: {0}; {1}) -> y: T,"
             " batch_mean: {0}, batch_variance: {0}, reserve_space_1: {0}, reserve_space_2: {0}{2}",
             statistic, attrs, extra))
      .shape(normalize_shape)
      .kernel(normalize_kernel)
      .with_trait(TakesActivation{})
      .with_trait(normalizes_channels())
      .gradient(normalize_gradient);
  const int spare = version == 3 ? 4 : 3;
  ops.add(
         "FusedBatchNormGrad" + suffix,
         fmt::format(
             "(y_backprop: T, x: T, scale: {0}, reserve_space_1: {0}, reserve_space_2: {0}{2}; {1})"
             " -> x_backprop: T, scale_backprop: {0}, offset_backprop: {0},"
             " reserve_space_{3}: {0}, reserve_space_{4}: {0}",
             statistic, attrs, extra, spare, spare + 1))
      .shape(gradient_shape)
      .kernel(gradient_kernel)
      .gradient(second_gradient);
}

}  // namespace

void register_batch_norm_ops(Registry& ops) {
  for (int version = 1; version <= 3; ++version) register_version(ops, version);
}

}  // namespace suiro
