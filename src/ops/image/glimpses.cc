// Windows cut from images around points that a model chooses.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>

#include "core/parallel.h"
#include "kernels/random.h"
#include "kernels/window.h"
#include "ops/op.h"

namespace suiro {
namespace {

void glimpse_shape(ShapeContext& c) {
  const Shape input = with_rank(c.input(0), 4, "the input");
  const Shape size = with_rank(c.as_shape(1), 2, "a glimpse");
  const Shape offsets = with_rank(c.input(2), 2, "the offsets");
  require(offsets.is_compatible_with({input[0], 2}),
          "an input of shape {} needs a y and an x for each image, but the offsets have shape {}",
          input, offsets);
  require(!c.attr<bool>("uniform_noise") || c.attr<std::string>("noise") == "uniform",
          "uniform_noise cannot go with the noise '{}'", c.attr<std::string>("noise"));
  c.set_output({known_dim(input[0], offsets[0]), size[0], size[1], input[3]});
}

/// Where a glimpse of `size` starts along an axis of `length`.
std::int64_t glimpse_start(const KernelContext& c, float offset, std::int64_t length,
                           std::int64_t size) {
  require(!std::isnan(offset), "an offset is NaN");
  const auto whole = static_cast<float>(length);
  if (c.attr<bool>("normalized")) offset *= whole;
  if (c.attr<bool>("centered")) offset = offset / 2 + whole / 2;
  constexpr float kFar = 1e18F;
  return static_cast<std::int64_t>(std::clamp(offset - static_cast<float>(size) / 2, -kFar, kFar));
}

/// The op has no seed. Its noise follows from how many glimpses the node has taken and where this
/// one lies, so it is new in each run and at each place, and a program still repeats.
struct GlimpseCount final : Resource {
  std::atomic<std::uint64_t> taken = 0;
};

/// Noise within each channel's range in `image`.
void fill_with_noise(const Tensor& image, bool is_uniform, kernels::Philox start,
                     std::int64_t count, float* out) {
  is_uniform ? kernels::draw_uniform(start, count, out) : kernels::draw_normal(start, count, out);
  const std::int64_t channels = image.dim(2);
  const auto pixels = static_cast<double>(image.dim(0) * image.dim(1));
  const auto* in = image.data<float>();
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    // Four at a time, since each step waits for the one before.
    std::array<float, 4> lows;
    lows.fill(in[channel]);
    std::array<float, 4> highs = lows;
    const std::int64_t last = image.size() - channels + channel;
    for (std::int64_t first = channel; first <= last; first += 4 * channels) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const float level = in[std::min(first + i * channels, last)];
        lows[i] = std::min(lows[i], level);
        highs[i] = std::max(highs[i], level);
      }
    }
    const float low = std::ranges::min(lows);
    const float high = std::ranges::max(highs);
    double mean = 0;
    double mean_square = 0;
    for (std::int64_t i = channel; i <= last && !is_uniform; i += channels) {
      mean += in[i];
      mean_square += static_cast<double>(in[i]) * in[i];
    }
    mean /= pixels;
    mean_square /= pixels;
    const double deviation = std::sqrt(std::max(0.0, mean_square - mean * mean));
    for (std::int64_t i = channel; i < count; i += channels) {
      const double noise = is_uniform ? low + (high - low) * out[i] : mean + deviation * out[i];
      out[i] = std::min(std::max(static_cast<float>(noise), low), high);
    }
  }
}

void glimpse_kernel(KernelContext& c) {
  const Tensor& images = c.input(0);
  require(images.size() > 0, "images of shape {} have nothing to look at", images.shape());
  const Shape one = images.shape().slice(1, 4);
  const std::int64_t rows = c.output_shape()[1];
  const std::int64_t columns = c.output_shape()[2];
  const auto& noise = c.attr<std::string>("noise");
  auto* glimpses = c.allocate().data<float>();
  const std::int64_t count = rows * columns * one[2];
  const std::uint64_t earlier = c.node_state<GlimpseCount>([]() -> std::shared_ptr<Resource> {
                                   return std::make_shared<GlimpseCount>();
                                 }).taken.fetch_add(images.dim(0));
  parallel_tasks(images.dim(0), 100 + 0.5 * static_cast<double>(count), [&](std::int64_t n) {
    float* out = glimpses + n * count;
    const Tensor image = images.view(n * one.size(), one);
    const float* offset = c.input(2).data<float>() + 2 * n;
    const std::int64_t top = glimpse_start(c, offset[0], one[0], rows);
    const std::int64_t left = glimpse_start(c, offset[1], one[1], columns);
    const kernels::Interval down = kernels::steps_within(top, 1, rows, one[0]);
    const kernels::Interval across = kernels::steps_within(left, 1, columns, one[1]);
    if (noise == "zero") {
      std::fill_n(out, count, 0.0F);
    } else if (down.size() < rows || across.size() < columns) {
      const std::uint64_t place = std::uint64_t{std::bit_cast<std::uint32_t>(offset[0])} << 32 |
                                  std::bit_cast<std::uint32_t>(offset[1]);
      fill_with_noise(image, c.attr<bool>("uniform_noise"), {.key = place, .stream = earlier + n},
                      count, out);
    }
    for (std::int64_t y = down.begin; y < down.end && across.size() > 0; ++y) {
      std::copy_n(image.data<float>() + ((top + y) * one[1] + left + across.begin) * one[2],
                  across.size() * one[2], out + (y * columns + across.begin) * one[2]);
    }
  });
}

}  // namespace

void register_glimpse_ops(Registry& ops) {
  ops.add(
         "ExtractGlimpse(input: float32, size: int32, offsets: float32; centered: bool = true,"
         " normalized: bool = true, uniform_noise: bool = true,"
         " noise: 'uniform'|'gaussian'|'zero' = 'uniform') -> glimpse: float32")
      .with_effect(Effect::kStateful)
      .shape(glimpse_shape)
      .kernel(glimpse_kernel)
      .no_gradient();
}

}  // namespace suiro
