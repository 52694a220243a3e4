// Max and average pooling.
#include "kernels/pooling.h"

#include "kernels/reduce.h"
#include "ops/nn/image_window.h"
#include "ops/op.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using kernels::Pooling;

Shape pooled_shape(const ShapeContext& c, const Shape& input) {
  const WindowAttrs attrs(c.attrs());
  const ImageSizes taps = attrs.positive_sizes(c.attrs(), "ksize");
  const ImageSizes& strides = attrs.strides();
  ImageSizes sizes = attrs.sizes(input, "the input");
  if (taps.channels == 1) {
    attrs.require_planar(taps, "ksize");
    attrs.require_planar(strides, "strides");
    sizes.plane = attrs.output(sizes.plane, taps.plane);
    return attrs.shape(sizes);
  }
  const Shape only_channels = attrs.shape({1, {1, 1}, taps.channels});
  require(attrs.shape(taps) == only_channels && attrs.shape(strides) == only_channels,
          "to pool across channels, ksize and strides must both be {}, not {} and {}",
          only_channels, attrs.shape(taps), attrs.shape(strides));
  if (sizes.channels != kUnknown) {
    require(sizes.channels % taps.channels == 0, "cannot pool {} channels in groups of {}",
            sizes.channels, taps.channels);
    sizes.channels /= taps.channels;
  }
  return attrs.shape(sizes);
}

Shape matching(const Shape& expected, const Shape& actual, std::string_view what) {
  require(expected.is_compatible_with(actual), "{} has shape {}, but must have shape {}", what,
          actual, expected);
  return merge_shapes(expected, actual);
}

void pool_shape(ShapeContext& c) { c.set_output(pooled_shape(c, c.input(0))); }

void max_gradient_shape(ShapeContext& c) {
  const Shape pooled = matching(pooled_shape(c, c.input(0)), c.input(1), "orig_output");
  matching(pooled, c.input(2), "grad");
  c.set_output(with_rank(c.input(0), 4, "orig_input"));
}

void at_max_shape(ShapeContext& c) {
  const Shape input = matching(c.input(0), c.input(2), "grad");
  c.set_output(matching(pooled_shape(c, input), c.input(1), "orig_output"));
}

void average_gradient_shape(ShapeContext& c) {
  const Shape input = with_rank(c.as_shape(0), 4, "the input");
  matching(pooled_shape(c, input), c.input(1), "grad");
  c.set_output(input);
}

template <Pooling kPooling>
void pool_kernel(KernelContext& c) {
  constexpr bool kHasInput = kPooling != Pooling::kAverageGradient;
  const WindowAttrs attrs(c.attrs());
  const ImageSizes taps = attrs.positive_sizes(c.attrs(), "ksize");
  const ImageSizes in = attrs.arrange((kHasInput ? c.input(0).shape() : c.output_shape()).dims());
  kernels::Window w = attrs.window(in, taps.plane);
  if (taps.channels > 1) {
    // Each pixel is an image of one row and one channel.
    w = {.batch = w.batch * w.input_pixels(),
         .x = {in.channels, in.channels / taps.channels, taps.channels, taps.channels}};
  }
  compute_on_images(c, attrs, [&]<class T>(ImageOperands<T>& io) {
    if (kPooling == Pooling::kMax && taps.channels > 1) {
      const kernels::AxisView groups = {w.batch * w.x.output, taps.channels, 1};
      return kernels::reduce(kernels::Reduction::kMax, dtype_of<T>(), io.input(0), groups,
                             io.output());
    }
    const T* values = c.num_inputs() > 1 ? io.input(c.num_inputs() - 1) : nullptr;
    kernels::pool<T>(kPooling, w, kHasInput ? io.input(0) : nullptr, values, io.output());
  });
}

void max_gradient(GradientContext& g) {
  g.set(0, call("MaxPoolGrad", {g.input(0), g.output(), g.grad()}, g.op().attrs()));
}

/// MaxPoolGrad and MaxPoolGradGrad are each other's transposes. The places of the maxima do not
/// move with a small change of the input, whose gradient is zero.
void routing_gradient(GradientContext& g) {
  const char* transposed = g.op().type() == "MaxPoolGrad" ? "MaxPoolGradGrad" : "MaxPoolGrad";
  if (g.needs(0)) g.set(0, zeros_like(g.input(0)));
  if (g.needs(2)) g.set(2, call(transposed, {g.input(0), g.input(1), g.grad()}, g.op().attrs()));
}

void average_gradient(GradientContext& g) {
  const Output grad = call("AvgPoolGrad", {shape(g.input(0)), g.grad()}, g.op().attrs());
  grad.set_shape(g.input(0).shape());
  g.set(0, grad);
}

}  // namespace

void register_pooling_ops(Registry& ops) {
  const std::string rest =
      ", ksize: list(int), strides: list(int), padding: 'SAME'|'VALID',"
      " data_format: 'NHWC'|'NCHW' = 'NHWC') -> output: T";
  // A double holds each of these types exactly.
  const std::string types = "; T: floating|int8|int16|int32|uint8|uint16";
  const std::string ordered = types + " = float32" + rest;
  ops.add("MaxPool", "(input: T" + ordered)
      .shape(pool_shape)
      .kernel(pool_kernel<Pooling::kMax>)
      .gradient(max_gradient);
  ops.add("MaxPoolGrad", "(orig_input: T, orig_output: T, grad: T" + ordered)
      .shape(max_gradient_shape)
      .kernel(pool_kernel<Pooling::kMaxGradient>)
      .gradient(routing_gradient);
  ops.add("MaxPoolGradGrad", "(orig_input: T, orig_output: T, grad: T" + types + rest)
      .shape(at_max_shape)
      .kernel(pool_kernel<Pooling::kAtMax>)
      .gradient(routing_gradient);
  ops.add("AvgPool", "(value: T; T: floating" + rest)
      .shape(pool_shape)
      .kernel(pool_kernel<Pooling::kAverage>)
      .gradient(average_gradient);
  ops.add("AvgPoolGrad", "(orig_input_shape: int32, grad: T; T: floating" + rest)
      .shape(average_gradient_shape)
      .kernel(pool_kernel<Pooling::kAverageGradient>)
      .gradient([](GradientContext& g) { g.set(1, call("AvgPool", {g.grad()}, g.op().attrs())); });
}

}  // namespace suiro
