// Convolution and pooling in three dimensions, with the channels last.
#include <algorithm>
#include <array>

#include "core/parallel.h"
#include "kernels/convolution.h"
#include "kernels/elementwise.h"
#include "kernels/pooling.h"
#include "ops/array/array_op.h"
#include "ops/nn/volume_window.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using kernels::WindowAxis;
using std::int64_t;

Shape result_shape(const Attrs& attrs, const Shape& input, const Shape& taps, int64_t channels) {
  const VolumeAxes axes = volume_axes(attrs, input, taps);
  return {input[0], axes[0].output, axes[1].output, axes[2].output, channels};
}

/// Which of a convolution's three tensors an op gives. It is given the other two.
enum Unknown : std::uint8_t { kInput, kFilter, kOutput };

template <Unknown kWanted>
void convolution_shape(ShapeContext& c) {
  const Shape input = with_rank(kWanted == kInput ? c.as_shape(0) : c.input(0), 5, "the input");
  const Shape filter = with_rank(kWanted == kFilter ? c.as_shape(1) : c.input(1), 5, "the filter");
  require(dims_compatible(input[4], filter[3]), "an input of shape {} does not fit the filter {}",
          input, filter);
  const Shape output = result_shape(c.attrs(), input, filter, filter[4]);
  if (kWanted != kOutput) merge_shapes(output, c.input(2));
  c.set_output(kWanted == kInput ? input : kWanted == kFilter ? filter : output);
}

/// Writes, for each output plane, the planes under the window side by side in the channels.
template <class T>
void stack_planes(const Shape& input, const WindowAxis& z, const T* in, T* stacked) {
  const int64_t pixels = input[2] * input[3];
  const int64_t channels = input[4];
  const int64_t size = pixels * channels;
  parallel_for(input[0] * z.output, 0.2 * static_cast<double>(size * z.taps),
               [&](int64_t begin, int64_t end) {
                 for (int64_t plane = begin; plane < end; ++plane) {
                   const auto taps = z.taps_inside(plane % z.output);
                   T* to = stacked + plane * size * z.taps;
                   if (taps.size() < z.taps) std::fill_n(to, size * z.taps, T(0));
                   const int64_t first =
                       plane / z.output * z.input + z.position(plane % z.output, taps.begin);
                   StridedCopy(first * size, taps.begin * channels)
                       .wrap(channels, 1, 1)
                       .wrap(taps.size(), z.dilation * size, channels)
                       .wrap(pixels, channels, z.taps * channels)
                       .run(in, to, sizeof(T));
                 }
               });
}

/// Sets each plane to the sum of its copies in the stack.
template <class T>
void sum_stacked_planes(const Shape& input, const WindowAxis& z, const T* stacked, T* out) {
  const int64_t pixels = input[2] * input[3];
  const int64_t channels = input[4];
  const int64_t size = pixels * channels;
  const auto add = kernels::span_kernel(kernels::Elementwise::kAdd, dtype_of<T>()).function;
  parallel_for(
      input[0] * z.input, 0.3 * static_cast<double>(size * z.taps),
      [&](int64_t begin, int64_t end) {
        const Scratch<T> copy(size);
        for (int64_t plane = begin; plane < end; ++plane) {
          T* sum = out + plane * size;
          std::fill_n(sum, size, T(0));
          for (int64_t tap = 0; tap < z.taps; ++tap) {
            const int64_t distance = plane % z.input - z.position(0, tap);
            if (distance < 0 || distance % z.stride != 0 || distance / z.stride >= z.output)
              continue;
            const int64_t source = plane / z.input * z.output + distance / z.stride;
            StridedCopy(source * size * z.taps + tap * channels)
                .wrap(channels, 1, 1)
                .wrap(pixels, z.taps * channels, channels)
                .run(stacked, copy.data(), sizeof(T));
            add(sum, copy.data(), sum, size, kernels::Scalars::kNeither);
          }
        }
      });
}

/// Copies an array of shape [a, b, rest] to one of shape [b, a, rest].
template <class T>
void swap_leading(const T* from, int64_t a, int64_t b, int64_t rest, T* to) {
  StridedCopy()
      .wrap(rest, 1, 1)
      .wrap(a, b * rest, rest)
      .wrap(b, rest, a * rest)
      .run(from, to, sizeof(T));
}

/// With the planes stacked in the channels, it is a convolution in two dimensions.
template <Unknown kWanted>
void convolution_kernel(KernelContext& c) {
  const Shape& input = kWanted == kInput ? c.output_shape() : c.input(0).shape();
  const Shape& filter = kWanted == kFilter ? c.output_shape() : c.input(1).shape();
  if (input.size() == 0 || filter.size() == 0) return fill_with_zeros(c.allocate());
  const VolumeAxes axes = volume_axes(c.attrs(), input, filter);
  const WindowAxis& z = axes[0];
  const int64_t channels = input[4];
  const kernels::Window window{input[0] * z.output, axes[1], axes[2], z.taps * channels};
  const int64_t each_tap = channels * filter[4];
  compute_in_floats(c, [&]<class T>(Operands<T>& operands) {
    Tensor stack(dtype_of<T>(), {window.batch, window.input_pixels(), window.channels});
    T* stacked = stack.data<T>();
    const Scratch<T> weights(filter.size());
    if (kWanted != kInput) stack_planes(input, z, operands.input(0), stacked);
    if (kWanted != kFilter)
      swap_leading(operands.input(1), z.taps, window.taps(), each_tap, weights.data());
    T* out = operands.output();
    if (kWanted == kOutput) {
      kernels::convolve<T>(window, filter[4], stacked, weights.data(), out);
    } else if (kWanted == kFilter) {
      kernels::convolve_filter_gradient<T>(window, filter[4], stacked, operands.input(2),
                                           weights.data());
      swap_leading(weights.data(), window.taps(), z.taps, each_tap, out);
    } else {
      kernels::convolve_input_gradient<T>(window, filter[4], weights.data(), operands.input(2),
                                          stacked);
      sum_stacked_planes(input, z, stacked, out);
    }
  });
}

/// The three tensors meet in one sum of products, so each one's gradient follows from the others.
template <Unknown kWanted>
void convolution_gradient(GradientContext& g) {
  const auto part = [&](Unknown which) { return which == kWanted ? g.grad() : g.input(which); };
  Attrs attrs;
  for (const char* name : {"strides", "padding", "dilations"})
    attrs.set(name, g.op().attrs().at(name));
  if (kWanted != kInput && g.needs(kInput)) {
    set_shaped(
        g, kInput,
        call("Conv3DBackpropInputV2", {shape(part(kInput)), part(kFilter), part(kOutput)}, attrs));
  }
  if (kWanted != kFilter && g.needs(kFilter)) {
    set_shaped(
        g, kFilter,
        call("Conv3DBackpropFilterV2", {part(kInput), shape(part(kFilter)), part(kOutput)}, attrs));
  }
  if (kWanted != kOutput && g.needs(kOutput)) {
    set_shaped(g, kOutput, call("Conv3D", {part(kInput), part(kFilter)}, attrs));
  }
}

Shape pool_window(const Attrs& attrs) { return volume_sizes(attrs, "ksize").slice(1, 4); }

/// With more than one input, the op is a gradient. The average's is given only the input's shape.
void volume_pool_shape(ShapeContext& c) {
  const Shape input = with_rank(c.num_inputs() == 2 ? c.as_shape(0) : c.input(0), 5, "the input");
  const Shape output = result_shape(c.attrs(), input, pool_window(c.attrs()), input[4]);
  for (int i = 1; i < c.num_inputs(); ++i) merge_shapes(output, c.input(i));
  c.set_output(c.num_inputs() == 1 ? output : input);
}

template <kernels::Pooling kPooling>
void volume_pool_kernel(KernelContext& c) {
  constexpr bool kHasInput = kPooling != kernels::Pooling::kAverageGradient;
  const Shape& input = kHasInput ? c.input(0).shape() : c.output_shape();
  const VolumeAxes axes = volume_axes(c.attrs(), input, pool_window(c.attrs()));
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    const T* values = c.num_inputs() > 1 ? io.input(c.num_inputs() - 1) : nullptr;
    kernels::pool<T>(kPooling, {input[0], axes[1], axes[2], input[4]},
                     kHasInput ? io.input(0) : nullptr, values, io.output(), axes[0]);
  });
}

template <Unknown kWanted>
void register_convolution(Registry& ops, std::string_view type, std::string_view inputs,
                          std::string_view attrs) {
  ops.add(type, fmt::format("({}, dilations: list(int) = [1,1,1,1,1], {}", inputs, attrs))
      .shape(convolution_shape<kWanted>)
      .kernel(convolution_kernel<kWanted>)
      .gradient(convolution_gradient<kWanted>);
}

}  // namespace

void register_volume_ops(Registry& ops) {
  using enum kernels::Pooling;
  const std::string attrs =
      "strides: list(int), padding: 'SAME'|'VALID', data_format: 'NDHWC' = 'NDHWC') -> output: T";
  register_convolution<kOutput>(ops, "Conv3D", "input: T, filter: T; T: floating", attrs);
  register_convolution<kInput>(
      ops, "Conv3DBackpropInputV2",
      "input_sizes: Tshape, filter: T, out_backprop: T; T: floating, Tshape: index = int32", attrs);
  register_convolution<kFilter>(ops, "Conv3DBackpropFilterV2",
                                "input: T, filter_sizes: int32, out_backprop: T; T: floating",
                                attrs);
  const std::string window = "ksize: list(int), " + attrs;
  const std::string pooling = "T: floating, " + window;
  ops.add("MaxPool3D", "(input: T; " + pooling)
      .shape(volume_pool_shape)
      .kernel(volume_pool_kernel<kMax>)
      .gradient([](GradientContext& g) {
        g.set(0, call("MaxPool3DGrad", {g.input(0), g.output(), g.grad()}, g.op().attrs()));
      });
  ops.add("MaxPool3DGrad",
          "(orig_input: TInput, orig_output: TInput, grad: T; TInput: floating = float32,"
          " T: floating = float32, " +
              window)
      .shape(volume_pool_shape)
      .kernel(volume_pool_kernel<kMaxGradient>);
  ops.add("AvgPool3D", "(input: T; " + pooling)
      .shape(volume_pool_shape)
      .kernel(volume_pool_kernel<kAverage>)
      .gradient([](GradientContext& g) {
        set_shaped(g, 0, call("AvgPool3DGrad", {shape(g.input(0)), g.grad()}, g.op().attrs()));
      });
  ops.add("AvgPool3DGrad", "(orig_input_shape: int32, grad: T; " + pooling)
      .shape(volume_pool_shape)
      .kernel(volume_pool_kernel<kAverageGradient>)
      .gradient([](GradientContext& g) {
        set_shaped(g, 1, call("AvgPool3D", {g.grad()}, g.op().attrs()));
      });
}

}  // namespace suiro
