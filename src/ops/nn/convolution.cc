// Two-dimensional convolution, full or grouped, and depthwise. Each is three ops, linear in both
// their operands, whose gradients are made of one another.
#include "kernels/grouped_convolution.h"
#include "kernels/winograd.h"
#include "ops/epilogue.h"
#include "ops/nn/image_window.h"
#include "ops/op.h"
#include "ops/prepared_weights.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using std::int64_t;

/// A trait of all six ops.
struct Family {
  bool is_depthwise;
  const char* forward;
  const char* to_input;
  const char* to_filter;
};

constexpr Family kFull = {false, "Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"};
constexpr Family kDepthwise = {true, "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput",
                               "DepthwiseConv2dNativeBackpropFilter"};

/// Checks an input against a filter, and gives the shape of their convolution.
Shape convolved_shape(const ShapeContext& c, const Shape& input, const Shape& filter) {
  const WindowAttrs attrs(c.attrs());
  attrs.require_planar(attrs.strides(), "strides");
  const ImageSizes in = attrs.sizes(input, "the input");
  require(!filter.has_rank() || filter.rank() == 4,
          "the filter has shape {}, but must have rank 4: [height, width, in, out]", filter);
  const bool is_depthwise = c.op().trait<Family>()->is_depthwise;
  if (!dims_compatible(in.channels, filter.dim(2))) {
    const int64_t groups = is_depthwise || filter.dim(2) == 0 ? 0 : in.channels / filter.dim(2);
    require(groups > 0 && groups * filter.dim(2) == in.channels,
            "the input {} has {} channels, but the filter {} is for {}", input, in.channels, filter,
            filter.dim(2));
    require(filter.dim(3) == kUnknown || filter.dim(3) % groups == 0,
            "the input {} has {} channels, but the filter {} is for {}, and its {} outputs cannot "
            "be split into {} groups",
            input, in.channels, filter, filter.dim(2), filter.dim(3), groups);
  }
  const int64_t channels = is_depthwise
                               ? multiply_dims(known_dim(in.channels, filter.dim(2)), filter.dim(3))
                               : filter.dim(3);
  return attrs.shape({in.batch, attrs.output(in.plane, {filter.dim(0), filter.dim(1)}), channels});
}

void check_output_gradient(const ShapeContext& c, const Shape& input, const Shape& filter) {
  const Shape expected = convolved_shape(c, input, filter);
  require(expected.is_compatible_with(c.input(2)),
          "convolving {} with the filter {} gives {}, but the tensor to take back has shape {}",
          input, filter, expected, c.input(2));
}

void forward_shape(ShapeContext& c) { c.set_output(convolved_shape(c, c.input(0), c.input(1))); }

void input_gradient_shape(ShapeContext& c) {
  const Shape input = with_rank(c.as_shape(0), 4, "the result");
  check_output_gradient(c, input, c.input(1));
  c.set_output(input);
}

void filter_gradient_shape(ShapeContext& c) {
  const Shape filter = with_rank(c.as_shape(1), 4, "the filter");
  check_output_gradient(c, c.input(0), filter);
  c.set_output(filter);
}

/// Convolves by a form of the filter that the plan keeps, and returns whether it did.
template <class T>
bool convolve_prepared(const KernelContext& c, const kernels::Window& w, const T* input,
                       const T* weights, T* output) {
  const int64_t filters = c.input(1).dim(3);
  if constexpr (std::is_same_v<T, float>) {
    if (const int64_t size = kernels::winograd_filter_size(w, filters); size > 0) {
      const Tensor transformed = PreparedWeights::of(c, filters, size, [&](Tensor& out) {
        kernels::winograd_transform_filter(w, filters, weights, out.data<float>());
      });
      return transformed &&
             kernels::winograd_convolve(w, filters, input, weights, output, epilogue_of<float>(c),
                                        transformed.data<float>());
    }
  }
  const Tensor packed = PreparedWeights::packed(c, kernels::as_product(w, filters), weights);
  if (!packed) return false;
  kernels::convolve_packed(w, filters, input, packed.data<T>(), output, epilogue_of<T>(c));
  return true;
}

enum class Pass : std::uint8_t { kForward, kToInput, kToFilter };

template <Pass kPass>
void convolution_kernel(KernelContext& c) {
  const Shape& input = kPass == Pass::kToInput ? c.output_shape() : c.input(0).shape();
  const Shape& filter = kPass == Pass::kToFilter ? c.output_shape() : c.input(1).shape();
  if (input.size() == 0 || filter.size() == 0) {
    return c.set_output(0, Tensor::zeros(c.output_dtype(), c.output_shape()));
  }
  const WindowAttrs attrs(c.attrs());
  const kernels::Window w = attrs.window(attrs.arrange(input.dims()), {filter[0], filter[1]});
  const int64_t groups = w.channels / filter[2];
  // Groups of one channel are a depthwise convolution, and have the same filter in memory.
  const bool is_depthwise = c.op().trait<Family>()->is_depthwise || (groups > 1 && filter[2] == 1);
  const int64_t multiplier = filter[3] / groups;
  compute_on_images(c, attrs, [&]<class T>(ImageOperands<T>& io) {
    using namespace kernels;
    const Grouped<T> grouped{w, groups, filter[3]};
    if constexpr (kPass == Pass::kForward) {
      const T* images = io.input(0);
      const T* filter_values = io.plain.input(1);
      T* output = io.output();
      if (is_depthwise)
        return depthwise(w, multiplier, images, filter_values, output, epilogue_of<T>(c));
      if (groups == 1 && convolve_prepared(c, w, images, filter_values, output)) return;
      grouped.convolve(images, filter_values, output, epilogue_of<T>(c));
    } else if constexpr (kPass == Pass::kToInput) {
      if (is_depthwise)
        return depthwise_input_gradient(w, multiplier, io.plain.input(1), io.input(2), io.output());
      grouped.input_gradient(io.plain.input(1), io.input(2), io.output());
    } else {
      if (is_depthwise)
        return depthwise_filter_gradient(w, multiplier, io.input(0), io.input(2),
                                         io.plain.output());
      grouped.filter_gradient(io.input(0), io.input(2), io.plain.output());
    }
  });
}

/// Builds the three ops of a node's family, with its attrs.
class Passes {
 public:
  explicit Passes(Operation op) : op_(op), family_(*registry().at(op.type()).trait<Family>()) {}

  Output forward(Output input, Output filter) const {
    return call(family_.forward, {input, filter}, op_.attrs());
  }
  Output to_input(Output like, Output filter, Output grad) const {
    return shaped(call(family_.to_input, {shape(like), filter, grad}, op_.attrs()), like);
  }
  Output to_filter(Output input, Output like, Output grad) const {
    return shaped(call(family_.to_filter, {input, shape(like), grad}, op_.attrs()), like);
  }

 private:
  static Output shaped(Output result, Output like) {
    result.set_shape(like.shape());
    return result;
  }

  Operation op_;
  const Family& family_;
};

void forward_gradient(GradientContext& g) {
  const Passes passes(g.op());
  if (g.needs(0)) g.set(0, passes.to_input(g.input(0), g.input(1), g.grad()));
  if (g.needs(1)) g.set(1, passes.to_filter(g.input(0), g.input(1), g.grad()));
}

void to_input_gradient(GradientContext& g) {
  const Passes passes(g.op());
  if (g.needs(1)) g.set(1, passes.to_filter(g.grad(), g.input(1), g.input(2)));
  if (g.needs(2)) g.set(2, passes.forward(g.grad(), g.input(1)));
}

void to_filter_gradient(GradientContext& g) {
  const Passes passes(g.op());
  if (g.needs(0)) g.set(0, passes.to_input(g.input(0), g.grad(), g.input(2)));
  if (g.needs(2)) g.set(2, passes.forward(g.input(0), g.grad()));
}

void register_family(Registry& ops, const Family& family, const std::string& padding_attrs) {
  const std::string rest =
      "; T: floating, strides: list(int), " + padding_attrs +
      ", data_format: 'NHWC'|'NCHW' = 'NHWC', dilations: list(int) = [1,1,1,1]) -> output: T";
  OpDef& forward = ops.add(family.forward, "(input: T, filter: T" + rest)
                       .with_trait(family)
                       .shape(forward_shape)
                       .kernel(convolution_kernel<Pass::kForward>)
                       .with_trait(TakesEpilogue{})
                       .gradient(forward_gradient);
  if (!family.is_depthwise) forward.with_trait(PreparesWeights{});
  ops.add(family.to_input, "(input_sizes: int32, filter: T, out_backprop: T" + rest)
      .with_trait(family)
      .shape(input_gradient_shape)
      .kernel(convolution_kernel<Pass::kToInput>)
      .gradient(to_input_gradient);
  ops.add(family.to_filter, "(input: T, filter_sizes: int32, out_backprop: T" + rest)
      .with_trait(family)
      .shape(filter_gradient_shape)
      .kernel(convolution_kernel<Pass::kToFilter>)
      .gradient(to_filter_gradient);
}

}  // namespace

void register_convolution_ops(Registry& ops) {
  register_family(ops, kFull,
                  "use_cudnn_on_gpu: bool = true, padding: 'SAME'|'VALID'|'EXPLICIT',"
                  " explicit_paddings: list(int) = []");
  register_family(ops, kDepthwise, "padding: 'SAME'|'VALID'");
}

}  // namespace suiro
