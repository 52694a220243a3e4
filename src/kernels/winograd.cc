// The outputs are cut into square tiles. A block of tiles is transformed, multiplied plane by plane
// and transformed back while it is in the second-level cache.
#include "kernels/winograd.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/thread_share.h"
#include "kernels/convolution.h"
#include "kernels/gemm.h"
#include "kernels/gemm_tiles.h"
#include "kernels/winograd_transforms.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

constexpr int64_t kCacheLine = 16;

/// Planes lie an odd number of cache lines apart, so as not to share sets.
int64_t plane_step(int64_t rows, int64_t columns) {
  return (ceil_div(checked_product(rows, columns), kCacheLine) | 1) * kCacheLine;
}

/// Each of a filter's planes is a packed right operand.
int64_t filter_plane_step(const Window& w, int64_t filters) {
  return plane_step(w.channels, round_up(filters, tile_kernels<float>().lanes));
}

int64_t plane_count(const Window& w) { return (w.y.taps + 1) * (w.x.taps + 1); }

/// To take one square to the planes or back.
double transform_nanos(const Window& w, int64_t channels) {
  return 0.11 * static_cast<double>(plane_count(w) * channels);
}

/// A matrix for each point.
class Planes {
 public:
  Planes(const Window& w, int64_t rows, int64_t columns)
      : columns(columns),
        step(plane_step(rows, columns)),
        memory_(checked_product(step, plane_count(w))) {}

  float* row(int64_t i) const { return memory_.data() + i * columns; }

  const int64_t columns;
  const int64_t step;

 private:
  Scratch<float> memory_;
};

class Tiling {
 public:
  Tiling(const Window& window, int64_t filters)
      : transforms(winograd_transforms(window.y.taps)),
        w_(window),
        filters_(filters),
        down_(ceil_div(w_.y.output, kWinogradTile)),
        across_(ceil_div(w_.x.output, kWinogradTile)) {}

  static bool applies(const Window& w, int64_t filters) {
    constexpr int64_t kLeastChannels = 16;
    const auto is_plain = [&](const WindowAxis& axis) {
      return axis.stride == 1 && axis.dilation == 1 && axis.taps == w.y.taps;
    };
    return (w.y.taps == 3 || w.y.taps == 5) && is_plain(w.y) && is_plain(w.x) &&
           std::min(w.channels, filters) >= kLeastChannels && Tiling(w, filters).pays();
  }

  int64_t count() const { return w_.batch * down_ * across_; }
  double nanos() const {
    return 0.02 * static_cast<double>(count() * plane_count(w_) * w_.channels * filters_);
  }

  void inputs_to_planes(Interval tiles, const float* input, const Planes& planes) const {
    for_each(tiles, w_.channels, [&](int64_t i, int64_t image, int64_t y, int64_t x) {
      const Square s = square(image, w_.y.position(y), w_.x.position(x), w_.y.input, w_.x.input,
                              w_.y.taps + 1, w_.channels);
      transforms.from_input(s, input, planes.row(i), planes.step);
    });
  }

  /// Calls `visit(i, square)` for the outputs of each of `tiles`.
  template <class Visit>
  void for_each_output(Interval tiles, const Visit& visit) const {
    for_each(tiles, filters_, [&](int64_t i, int64_t image, int64_t y, int64_t x) {
      visit(i, square(image, y, x, w_.y.output, w_.x.output, kWinogradTile, filters_));
    });
  }

  const WinogradTransforms& transforms;

 private:
  /// Compares estimates of vector operations. Small problems keep the exact sums at little cost.
  bool pays() const {
    const int64_t lanes = tile_kernels<float>().lanes;
    const auto channels = static_cast<double>(w_.channels);
    const auto inputs = static_cast<double>(ceil_div(w_.channels, lanes));
    const auto outputs = static_cast<double>(ceil_div(filters_, lanes));
    const double direct =
        static_cast<double>(w_.batch * w_.output_pixels() * w_.taps()) * channels * outputs;
    const auto planes = static_cast<double>(plane_count(w_));
    const double per_tile = planes * (1.2 * channels * outputs + 7 * inputs + 4 * outputs);
    const double of_filter = 11 * planes * channels * outputs;
    return direct > 1e5 && static_cast<double>(count()) * per_tile + of_filter < 0.8 * direct;
  }

  template <class Visit>
  void for_each(Interval tiles, int64_t channels, const Visit& visit) const {
    parallel_for(tiles.size(), transform_nanos(w_, channels), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t row = (tiles.begin + i) / across_;
        visit(i, row / down_, row % down_ * kWinogradTile,
              (tiles.begin + i) % across_ * kWinogradTile);
      }
    });
  }

  static Square square(int64_t image, int64_t y, int64_t x, int64_t height, int64_t width,
                       int64_t side, int64_t channels) {
    return {((image * height + y) * width + x) * channels,
            width * channels,
            channels,
            steps_within(y, 1, side, height),
            steps_within(x, 1, side, width),
            channels};
  }

  const Window& w_;
  int64_t filters_;
  int64_t down_;
  int64_t across_;
};

/// As many tiles as fill a good part of the second-level cache, if the filter's planes fit beside
/// them. Otherwise enough to make reading those worth while.
int64_t block_size(const Window& w, int64_t filters) {
  constexpr int64_t kCachedFloats = 82944;
  const int64_t channels = w.channels + filters;
  const int64_t fitting = kCachedFloats / (plane_count(w) * kTileRows * channels);
  return kTileRows * std::max<int64_t>(channels <= 128 ? 4 : 288 / plane_count(w), fitting);
}

/// The filter's planes are followed by one number, which is 0 if they must not be used.
int64_t filter_planes_size(const Window& w, int64_t filters) {
  return checked_product(filter_plane_step(w, filters), plane_count(w));
}

/// The transforms make NaN of an infinity, and can overflow. The outputs that were spared keep
/// their bits, so that they do not depend on the others' windows.
void recompute_nans(const Window& w, int64_t filters, const float* input, const float* filter,
                    float* output, const Epilogue<float>& epilogue) {
  const int64_t size = w.batch * w.output_pixels() * filters;
  const Scratch<float> direct(size);
  convolve_directly(w, filters, input, filter, direct.data(), epilogue);
  std::transform(output, output + size, direct.data(), output,
                 [](float ours, float other) { return std::isnan(ours) ? other : ours; });
}

}  // namespace

int64_t winograd_filter_size(const Window& w, int64_t filters) {
  return Tiling::applies(w, filters) ? filter_planes_size(w, filters) + 1 : 0;
}

void winograd_transform_filter(const Window& w, int64_t filters, const float* filter,
                               float* transformed) {
  const auto from_filter = winograd_transforms(w.y.taps).from_filter;
  const TileKernels<float>& tiles = tile_kernels<float>();
  const int64_t step = filter_plane_step(w, filters);
  const int64_t tap_size = w.channels * filters;
  const Interval all = {0, w.y.taps};
  std::atomic<bool> is_usable = true;
  parallel_for(w.channels, transform_nanos(w, filters), [&](int64_t begin, int64_t end) {
    // A few channels at a time, so that both the reads and the writes come in runs.
    constexpr int64_t kChannelsAtOnce = 8;
    for (int64_t first = begin; first < end && is_usable; first += kChannelsAtOnce) {
      for (int64_t j = 0, count = 0; j < filters; j += count) {
        count = tiles.next_panel(filters - j);
        const int64_t width = round_up(count, tiles.lanes);
        for (int64_t c = first; c < std::min(end, first + kChannelsAtOnce); ++c) {
          const Square taps = {c * filters + j, w.x.taps * tap_size, tap_size, all, all, count};
          float* row = transformed + j * w.channels + c * width;
          if (!from_filter(taps, filter, row, step)) is_usable = false;
        }
      }
    }
  });
  transformed[filter_planes_size(w, filters)] = is_usable ? 1 : 0;
}

bool winograd_convolve(const Window& w, int64_t filters, const float* input, const float* filter,
                       float* output, const Epilogue<float>& epilogue, const float* transformed) {
  if (transformed == nullptr) {
    const int64_t size = winograd_filter_size(w, filters);
    if (size == 0) return false;
    const Scratch<float> weights(size);
    winograd_transform_filter(w, filters, filter, weights.data());
    return winograd_convolve(w, filters, input, filter, output, epilogue, weights.data());
  }
  if (transformed[filter_planes_size(w, filters)] == 0) return false;
  const Tiling tiling(w, filters);

  // Threads share out the blocks, unless those are few: then they share each step of a single one.
  const int64_t least_blocks = std::max(8, 4 * threads_for(tiling.nanos()));
  int64_t block = block_size(w, filters);
  if (tiling.count() < least_blocks * block) block = tiling.count();
  const int64_t blocks = ceil_div(tiling.count(), block);
  std::atomic<bool> is_finite = true;
  const auto run_blocks = [&](int64_t begin, int64_t end) {
    const Planes inputs(w, block, w.channels);
    const Planes outputs(w, block, filters);
    for (int64_t index = begin; index < end; ++index) {
      const Interval tiles = {index * block, std::min(tiling.count(), (index + 1) * block)};
      tiling.inputs_to_planes(tiles, input, inputs);
      multiply<float>({.a = inputs.row(0),
                       .a_rows = {tiles.size(), w.channels},
                       .a_depth = {w.channels, 1},
                       .b = transformed,
                       .b_column = 0,  // So that the order of sums does not depend on the block.
                       .columns = filters,
                       .c = outputs.row(0),
                       .c_rows = {tiles.size(), filters},
                       .batch_steps = {inputs.step, filter_plane_step(w, filters), outputs.step},
                       .b_is_packed = true},
                      {plane_count(w)});
      tiling.for_each_output(tiles, [&](int64_t i, const Square& square) {
        if (!tiling.transforms.to_output(square, outputs.row(i), outputs.step, epilogue, output))
          is_finite = false;
      });
    }
  };
  blocks == 1 ? run_blocks(0, 1)
              : parallel_for(blocks, tiling.nanos() / static_cast<double>(blocks), run_blocks);
  if (!is_finite) recompute_nans(w, filters, input, filter, output, epilogue);
  return true;
}

}  // namespace suiro::kernels
