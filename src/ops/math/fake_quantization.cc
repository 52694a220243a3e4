// Rounding floats to the levels that a few bits can hold, for training a model to be quantized.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/parallel.h"

#include "ops/op.h"

namespace suiro {
namespace {

/// Where an op finds its range.
enum class RangeFrom : std::uint8_t { kAttrs, kScalars, kChannels };

/// Evenly spaced levels, shifted so that zero is one of them.
struct QuantizationLevels {
  QuantizationLevels(const Attrs& attrs, float min, float max) : is_unset(min == 0 && max == 0) {
    const float first = attrs.get<bool>("narrow_range") ? 1 : 0;
    const auto last = static_cast<float>((1 << attrs.get<std::int64_t>("num_bits")) - 1);
    step = (max - min) / (last - first);
    const float zero = std::round(std::clamp(first - min / step, first, last));
    low = (first - zero) * step;
    high = (last - zero) * step;
  }

  /// A range that has not been learned yet gives zeros, and passes all gradients.
  bool is_unset;
  float step;
  float low;
  float high;
};

/// One for each channel, or one for all. The range's inputs are the last two.
template <RangeFrom kFrom>
std::vector<QuantizationLevels> quantization_levels(const KernelContext& c) {
  if (kFrom == RangeFrom::kAttrs) return {{c.attrs(), c.attr<float>("min"), c.attr<float>("max")}};
  const Tensor& min = c.input(c.num_inputs() - 2);
  const Tensor& max = c.input(c.num_inputs() - 1);
  std::vector<QuantizationLevels> levels;
  levels.reserve(min.size());
  for (std::int64_t i = 0; i < min.size(); ++i) {
    levels.emplace_back(c.attrs(), min.data<float>()[i], max.data<float>()[i]);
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

/// Elements are taken this many at a time, in loops of which the compiler makes vectors.
constexpr int kQuantizedBlock = 16;

/// The levels of each element of a tile, which is whole rows of channels and whole blocks.
struct LevelTile {
  explicit LevelTile(const std::vector<QuantizationLevels>& levels)
      : size(std::lcm<std::int64_t>(std::ssize(levels), kQuantizedBlock)),
        low(size),
        high(size),
        step(size),
        is_set(size) {
    for (std::int64_t i = 0; i < size; ++i) {
      const QuantizationLevels& own = levels[i % levels.size()];
      low[i] = own.low;
      high[i] = own.high;
      step[i] = own.step;
      is_set[i] = own.is_unset ? 0 : ~0U;
    }
  }

  std::int64_t size;
  std::vector<float> low;
  std::vector<float> high;
  std::vector<float> step;
  std::vector<std::uint32_t> is_set;  ///< A mask.
};

float masked(float x, std::uint32_t mask) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) & mask);
}
std::uint32_t mask_of(bool condition) { return 0U - static_cast<std::uint32_t>(condition); }

/// Calls `visit(first, count, place)` for each block from `first` to `last`, with its place in the
/// tile.
template <class Visit>
void for_blocks(const LevelTile& tile, std::int64_t first, std::int64_t last, const Visit& visit) {
  std::int64_t place = first % tile.size;
  for (; first + kQuantizedBlock <= last; first += kQuantizedBlock) {
    visit(first, std::integral_constant<int, kQuantizedBlock>(), place);
    place = place + kQuantizedBlock == tile.size ? 0 : place + kQuantizedBlock;
  }
  visit(first, static_cast<int>(last - first), place);
}

template <RangeFrom kFrom>
void fake_quantization_kernel(KernelContext& c) {
  const auto* in = c.input(0).data<float>();
  auto* out = c.allocate().data<float>();
  const std::int64_t size = c.input(0).size();
  if (size == 0) return;
  const LevelTile tile(quantization_levels<kFrom>(c));
  const auto round_block = [&](std::int64_t first, auto count, std::int64_t place) {
    float results[kQuantizedBlock];
    for (int i = 0; i < count; ++i) {
      const float low = tile.low[place + i];
      const float high = tile.high[place + i];
      const float step = tile.step[place + i];
      const float x = in[first + i];
      const float raised = x < low ? low : x;
      const float above = (high < raised ? high : raised) - low;
      // The two forms round some halfway values differently, in TensorFlow too.
      const float steps = (kFrom == RangeFrom::kAttrs ? above * (1 / step) : above / step) + 0.5F;
      // Adding 2^23 rounds to the nearest whole number; one less if that is above.
      const float nearest = (steps + 0x1p23F) - 0x1p23F;
      const float whole = nearest - masked(1, mask_of(nearest > steps));
      results[i] = masked(whole * step + low, tile.is_set[place + i]);
    }
    std::copy_n(results, count, out + first);
  };
  parallel_for((size + kQuantizedBlock - 1) / kQuantizedBlock, 0.4 * kQuantizedBlock,
               [&](std::int64_t begin, std::int64_t end) {
                 for_blocks(tile, begin * kQuantizedBlock, std::min(end * kQuantizedBlock, size),
                            round_block);
               });
}

/// A value's gradient goes to it if it is in range, and otherwise to the bound that it passed.
template <RangeFrom kFrom>
void fake_quantization_gradient_kernel(KernelContext& c) {
  const auto* grad = c.input(0).data<float>();
  const auto* in = c.input(1).data<float>();
  auto* out = c.allocate().data<float>();
  const std::int64_t size = c.input(0).size();
  const auto levels = quantization_levels<kFrom>(c);
  const LevelTile tile(levels);
  // Each task sums a few hundred terms for each place in the tile.
  const std::int64_t task_size = std::max<std::int64_t>(256 * tile.size, 1);
  const std::int64_t tasks = (size + task_size - 1) / task_size;
  std::vector<float> passed(tasks * 2 * tile.size);
  parallel_for(
      tasks, 0.5 * static_cast<double>(task_size), [&](std::int64_t task, std::int64_t end) {
        for (; task < end; ++task) {
          float* sums = passed.data() + task * 2 * tile.size;
          for_blocks(tile, task * task_size, std::min((task + 1) * task_size, size),
                     [&](std::int64_t first, auto count, std::int64_t place) {
                       float inside[kQuantizedBlock];
                       float below[kQuantizedBlock];
                       float above[kQuantizedBlock];
                       for (int i = 0; i < count; ++i) {
                         const float x = in[first + i];
                         const float low = tile.low[place + i];
                         const float high = tile.high[place + i];
                         inside[i] =
                             masked(grad[first + i], ~tile.is_set[place + i] |
                                                         (mask_of(x >= low) & mask_of(x <= high)));
                         below[i] = sums[place + i] + masked(grad[first + i], mask_of(x < low));
                         above[i] = sums[tile.size + place + i] +
                                    masked(grad[first + i], mask_of(x > high));
                       }
                       std::copy_n(inside, count, out + first);
                       std::copy_n(below, count, sums + place);
                       std::copy_n(above, count, sums + tile.size + place);
                     });
        }
      });
  for (int bound = 0; bound + 1 < c.num_outputs(); ++bound) {
    std::vector<double> totals(levels.size());
    for (std::int64_t task = 0; task < tasks; ++task) {
      const float* sum = passed.data() + (2 * task + bound) * tile.size;
      for (const float* end = sum + tile.size; sum != end;) {
        for (double& total : totals) total += *sum++;
      }
    }
    c.set_output(bound + 1, Tensor::of(totals, c.output_shape(bound + 1)).cast(float32));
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
