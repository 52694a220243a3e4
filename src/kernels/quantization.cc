#include "kernels/simd_targets.h"

#include <algorithm>

#include "core/parallel.h"
#include "kernels/quantization.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantization.cc"
#include <hwy/foreach_target.h>

#include "kernels/vector_memory-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using Channels = std::span<const QuantizationLevels>;

constexpr hn::ScalableTag<float> kTag;
constexpr std::int64_t kLanes = hn::MaxLanes(kTag);

/// The levels of each element of a tile, which is whole rows of channels. A spare vector follows.
struct Tile {
  explicit Tile(Channels channels)
      : size(std::ssize(channels) * std::max<std::int64_t>(256 / std::ssize(channels), 1)) {
    for (std::int64_t i = 0; i < size + kLanes; ++i) {
      const QuantizationLevels& own = channels[i % channels.size()];
      low.push_back(own.low);
      high.push_back(own.high);
      step.push_back(own.step);
      is_unset.push_back(own.is_unset ? 1 : 0);
    }
  }

  std::int64_t size;
  std::vector<float> low;
  std::vector<float> high;
  std::vector<float> step;
  std::vector<float> is_unset;
};

HWY_INLINE auto LoadSome(const float* from, std::int64_t left) {
  return left >= kLanes ? hn::LoadU(kTag, from) : LoadFirst(kTag, from, left);
}

template <class V>
HWY_INLINE void StoreSome(V x, float* to, std::int64_t left) {
  left >= kLanes ? hn::StoreU(x, kTag, to) : StoreFirst(x, kTag, to, left);
}

HWY_NOINLINE void round_tile(const Tile& tile, bool divides, const float* in, std::int64_t count,
                             float* out) {
  const float* const lows = tile.low.data();
  const float* const highs = tile.high.data();
  const float* const steps = tile.step.data();
  const float* const unset = tile.is_unset.data();
  for (std::int64_t i = 0; i < count; i += kLanes) {
    const auto low = hn::LoadU(kTag, lows + i);
    const auto high = hn::LoadU(kTag, highs + i);
    const auto step = hn::LoadU(kTag, steps + i);
    auto x = LoadSome(in + i, count - i);
    x = hn::IfThenElse(hn::Lt(x, low), low, x);
    x = hn::Sub(hn::IfThenElse(hn::Lt(high, x), high, x), low);
    x = divides ? hn::Div(x, step) : hn::Mul(x, hn::Div(hn::Set(kTag, 1), step));
    x = hn::Add(hn::Mul(hn::Floor(hn::Add(x, hn::Set(kTag, 0.5F))), step), low);
    StoreSome(hn::IfThenElseZero(hn::Eq(hn::LoadU(kTag, unset + i), hn::Zero(kTag)), x), out + i,
              count - i);
  }
}

/// Adds to `below` and `above`, which have a place for each of the tile's.
HWY_NOINLINE void differentiate_tile(const Tile& tile, const float* in, const float* gradient,
                                     std::int64_t count, float* out, float* below, float* above) {
  const float* const lows = tile.low.data();
  const float* const highs = tile.high.data();
  const float* const unset = tile.is_unset.data();
  for (std::int64_t i = 0; i < count; i += kLanes) {
    const auto low = hn::LoadU(kTag, lows + i);
    const auto high = hn::LoadU(kTag, highs + i);
    const auto x = LoadSome(in + i, count - i);
    const auto given = LoadSome(gradient + i, count - i);
    const auto passes = hn::Or(hn::Gt(hn::LoadU(kTag, unset + i), hn::Zero(kTag)),
                               hn::And(hn::Ge(x, low), hn::Le(x, high)));
    StoreSome(hn::IfThenElseZero(passes, given), out + i, count - i);
    hn::StoreU(hn::Add(hn::LoadU(kTag, below + i), hn::IfThenElseZero(hn::Lt(x, low), given)), kTag,
               below + i);
    hn::StoreU(hn::Add(hn::LoadU(kTag, above + i), hn::IfThenElseZero(hn::Gt(x, high), given)),
               kTag, above + i);
  }
}

void round_all(Channels channels, bool divides, const float* in, std::int64_t count, float* out) {
  const Tile tile(channels);
  parallel_for((count + tile.size - 1) / tile.size, 0.2 * static_cast<double>(tile.size),
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t at = begin * tile.size; at < end * tile.size; at += tile.size) {
                   round_tile(tile, divides, in + at, std::min(tile.size, count - at), out + at);
                 }
               });
}

void differentiate_all(Channels channels, const float* in, const float* gradient,
                       std::int64_t count, float* out, std::array<std::vector<double>, 2>& totals) {
  const Tile tile(channels);
  // A task sums a few terms for each place in the tile, in floats.
  const std::int64_t task_size = 64 * tile.size;
  const std::int64_t tasks = (count + task_size - 1) / task_size;
  const std::int64_t stride = tile.size + kLanes;
  std::vector<float> sums(tasks * 2 * stride);
  parallel_tasks(tasks, 0.2 * static_cast<double>(task_size), [&](std::int64_t task) {
    float* below = sums.data() + task * 2 * stride;
    for (std::int64_t at = task * task_size; at < std::min((task + 1) * task_size, count);
         at += tile.size) {
      differentiate_tile(tile, in + at, gradient + at, std::min(tile.size, count - at), out + at,
                         below, below + stride);
    }
  });
  for (std::int64_t part = 0; part < 2 * tasks; ++part) {
    const float* sum = sums.data() + part * stride;
    for (const float* end = sum + tile.size; sum != end;) {
      for (double& total : totals[part % 2]) total += *sum++;
    }
  }
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(round_all);
HWY_EXPORT(differentiate_all);

void round_to_levels(std::span<const QuantizationLevels> channels, bool divides, const float* in,
                     std::int64_t count, float* out) {
  if (count > 0) HWY_DYNAMIC_DISPATCH(round_all)(channels, divides, in, count, out);
}

std::array<std::vector<double>, 2> round_to_levels_gradient(
    std::span<const QuantizationLevels> channels, const float* in, const float* gradient,
    std::int64_t count, float* out) {
  std::array<std::vector<double>, 2> totals;
  totals.fill(std::vector<double>(channels.size()));
  if (count > 0)
    HWY_DYNAMIC_DISPATCH(differentiate_all)(channels, in, gradient, count, out, totals);
  return totals;
}

}  // namespace suiro::kernels
#endif
