// Rounding floats to the levels that a few bits can hold, for training a model to be quantized.
#include <algorithm>
#include <cmath>

#include "kernels/quantization.h"

#include "ops/op.h"

namespace suiro {
namespace {

using kernels::QuantizationLevels;

/// Where an op finds its range.
enum class RangeFrom : std::uint8_t { kAttrs, kScalars, kChannels };

/// Evenly spaced levels, shifted so that zero is one of them.
QuantizationLevels levels_between(const Attrs& attrs, float min, float max) {
  const float first = attrs.get<bool>("narrow_range") ? 1 : 0;
  const auto last = static_cast<float>((1 << attrs.get<std::int64_t>("num_bits")) - 1);
  const float step = (max - min) / (last - first);
  const float zero = std::round(std::clamp(first - min / step, first, last));
  return {(first - zero) * step, (last - zero) * step, step, min == 0 && max == 0};
}

/// One for each channel, or one for all. The range's inputs are the last two.
template <RangeFrom kFrom>
std::vector<QuantizationLevels> quantization_levels(const KernelContext& c) {
  if (kFrom == RangeFrom::kAttrs) {
    return {levels_between(c.attrs(), c.attr<float>("min"), c.attr<float>("max"))};
  }
  const Tensor& min = c.input(c.num_inputs() - 2);
  const Tensor& max = c.input(c.num_inputs() - 1);
  std::vector<QuantizationLevels> levels;
  levels.reserve(min.size());
  for (std::int64_t i = 0; i < min.size(); ++i) {
    levels.push_back(levels_between(c.attrs(), min.data<float>()[i], max.data<float>()[i]));
  }
  return levels;
}

template <RangeFrom kFrom, bool kIsGradient>
void fake_quantization_shape(ShapeContext& c) {
  const auto bits = c.attr<std::int64_t>("num_bits");
  require(bits >= 2 && bits <= 16, "num_bits is {}, not in [2, 16]", bits);
  const Shape values = kIsGradient ? merge_shapes(c.input(0), c.input(1)) : c.input(0);
  c.set_output(values);
  if (kFrom == RangeFrom::kAttrs) {
    const auto min = c.attr<float>("min");
    const auto max = c.attr<float>("max");
    return require(min < max, "min must be less than max, but they are {} and {}", min, max);
  }
  Shape range = {};
  if (kFrom == RangeFrom::kChannels) {
    require_min_rank(values, 1, "the inputs");
    range = {values.has_rank() ? values[values.rank() - 1] : kUnknown};
  }
  for (const int i : {c.num_inputs() - 2, c.num_inputs() - 1}) {
    require(range.is_compatible_with(c.input(i)), "min and max must have shape {}, not {}", range,
            c.input(i));
    range = merge_shapes(range, c.input(i));
  }
  for (int i = 1; i < c.num_outputs(); ++i) c.set_output(i, range);
}

template <RangeFrom kFrom>
void fake_quantization_kernel(KernelContext& c) {
  // The two ways round some halfway values differently, in TensorFlow too.
  kernels::round_to_levels(quantization_levels<kFrom>(c), kFrom != RangeFrom::kAttrs,
                           c.input(0).data<float>(), c.input(0).size(), c.allocate().data<float>());
}

template <RangeFrom kFrom>
void fake_quantization_gradient_kernel(KernelContext& c) {
  const auto passed = kernels::round_to_levels_gradient(
      quantization_levels<kFrom>(c), c.input(1).data<float>(), c.input(0).data<float>(),
      c.input(0).size(), c.allocate().data<float>());
  for (int i = 1; i < c.num_outputs(); ++i) {
    c.set_output(i, Tensor::of(passed[i - 1], c.output_shape(i)).cast(float32));
  }
}

void fake_quantization_gradient(GradientContext& g) {
  std::vector<Input> inputs = {g.grad()};
  for (int i = 0; i < g.op().num_inputs(); ++i) inputs.emplace_back(g.input(i));
  const Operation op = create_op(fmt::format("{}Gradient", g.op().type()), inputs, g.op().attrs());
  for (int i = 0; i < op.num_outputs(); ++i) g.set(i, op.output(i));
}

template <RangeFrom kFrom>
void add_fake_quantization(Registry& ops, std::string_view type) {
  constexpr bool kInAttrs = kFrom == RangeFrom::kAttrs;
  const std::string arguments = fmt::format(
      "inputs: float32{} num_bits: int = 8, narrow_range: bool = false) ->",
      kInAttrs ? "; min: float = -6, max: float = 6," : ", min: float32, max: float32;");
  ops.add(fmt::format("{}({} outputs: float32", type, arguments))
      .shape(fake_quantization_shape<kFrom, false>)
      .kernel(fake_quantization_kernel<kFrom>)
      .gradient(fake_quantization_gradient);
  ops.add(fmt::format("{}Gradient(gradients: float32, {} {}", type, arguments,
                      kInAttrs ? "backprops: float32"
                               : "backprops_wrt_input: float32, backprop_wrt_min: float32,"
                                 " backprop_wrt_max: float32"))
      .shape(fake_quantization_shape<kFrom, true>)
      .kernel(fake_quantization_gradient_kernel<kFrom>);
}

}  // namespace

void register_fake_quantization_ops(Registry& ops) {
  add_fake_quantization<RangeFrom::kAttrs>(ops, "FakeQuantWithMinMaxArgs");
  add_fake_quantization<RangeFrom::kScalars>(ops, "FakeQuantWithMinMaxVars");
  add_fake_quantization<RangeFrom::kChannels>(ops, "FakeQuantWithMinMaxVarsPerChannel");
}

}  // namespace suiro
