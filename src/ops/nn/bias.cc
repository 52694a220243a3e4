// Adding a value to each channel.
#include "kernels/broadcast.h"
#include "kernels/reduce.h"
#include "ops/math/elementwise.h"
#include "ops/op.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using std::int64_t;

int channel_axis(const Attrs& attrs) {
  return attrs.get<std::string>("data_format") == "NCHW" ? 1 : -1;
}

/// The elements of each channel that lie together.
int64_t channel_run(const Shape& shape, int axis) {
  return axis < 0 ? 1 : shape.slice(axis + 1, shape.rank()).size();
}

void bias_add_shape(ShapeContext& c) {
  Shape value = c.input(0);
  require_min_rank(value, 2, "the value");
  const int64_t channels = with_rank(c.input(1), 1, "the bias")[0];
  const int axis = channel_axis(c.attrs());
  require(dims_compatible(value.dim(axis), channels),
          "the value {} has {} channels, but the bias has {}", value, value.dim(axis), channels);
  if (value.has_rank())
    value[normalize_axis(axis, value.rank())] = known_dim(value.dim(axis), channels);
  c.set_output(value);
}

void bias_add_kernel(KernelContext& c) {
  const Tensor& value = c.input(0);
  const Tensor& bias = c.input(1);
  const int axis = channel_axis(c.attrs());
  if (axis < 0) {
    return kernels::apply_elementwise(kernels::Elementwise::kAdd, value, bias,
                                      c.allocate_reusing(0, {0}));
  }
  Shape spread = bias.shape();
  for (int i = 2; i < value.rank(); ++i) spread.push_back(1);
  kernels::apply_elementwise(kernels::Elementwise::kAdd, value, bias.reshaped(spread),
                             c.allocate_reusing(0, {0}));
}

void bias_add_gradient(GradientContext& g) {
  g.set(0, g.grad());
  if (g.needs(1)) g.set(1, call("BiasAddGrad", {g.grad()}, g.op().attrs()));
}

void channel_sum_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 2, "the gradient");
  c.set_output({c.input(0).dim(channel_axis(c.attrs()))});
}

void channel_sum_kernel(KernelContext& c) {
  const DType dtype = c.output_dtype();
  if (c.input(0).size() == 0) return c.set_output(0, Tensor::zeros(dtype, c.output_shape()));
  const int64_t channels = c.output_shape()[0];
  const int64_t run = channel_run(c.input(0).shape(), channel_axis(c.attrs()));
  const int64_t rows = c.input(0).size() / (channels * run);
  const DType wide = kernels::computing_dtype(dtype);
  Tensor terms = c.input(0).cast(wide);
  if (run > 1) {
    Tensor runs(wide, {rows, channels});
    kernels::reduce(kernels::Reduction::kSum, wide, terms.raw(), {rows * channels, run, 1},
                    runs.raw());
    terms = std::move(runs);
  }
  Tensor sums = wide == dtype ? c.allocate() : Tensor(wide, {channels});
  kernels::reduce(kernels::Reduction::kSum, wide, terms.raw(), {1, rows, channels}, sums.raw());
  if (wide != dtype) c.set_output(0, sums.cast(dtype));
}

void channel_sum_gradient(GradientContext& g) {
  g.set(0, call("BiasAdd", {zeros_like(g.input(0)), g.grad()}, g.op().attrs()));
}

}  // namespace

void register_bias_ops(Registry& ops) {
  ops.add("BiasAdd(value: T, bias: T; T: number, data_format: 'NHWC'|'NCHW' = 'NHWC') -> output: T")
      .shape(bias_add_shape)
      .kernel(bias_add_kernel)
      .with_trait(
          ElementwiseOp{.function = kernels::Elementwise::kAdd,
                        .applies = [](const Attrs& attrs) { return channel_axis(attrs) < 0; }})
      .gradient(bias_add_gradient);
  ops.add(
         "BiasAddGrad(out_backprop: T; T: number, data_format: 'NHWC'|'NCHW' = 'NHWC') -> output: "
         "T")
      .shape(channel_sum_shape)
      .kernel(channel_sum_kernel)
      .gradient(channel_sum_gradient);
}

}  // namespace suiro
