// The outputs are cut into square tiles. A block of tiles is transformed, multiplied plane by plane
// and transformed back while it is in the second-level cache.
#include "kernels/winograd.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/gemm.h"
#include "kernels/gemm_tiles.h"
#include "kernels/winograd_transforms.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

constexpr int64_t kCacheLine = 16;
/// To take one channel of one square to the planes or back.
constexpr double kTransformNanos = 4;

/// Planes lie an odd number of cache lines apart, so as not to share sets.
int64_t plane_step(int64_t rows, int64_t columns) {
  return (ceil_div(checked_product(rows, columns), kCacheLine) | 1) * kCacheLine;
}

/// The rows of a filter's planes are whole cache lines, which a product reads in place.
int64_t filter_row_step(int64_t filters) { return round_up(filters, kCacheLine); }

/// A matrix for each point.
class Planes {
 public:
  Planes(int64_t rows, int64_t columns, int64_t copies = 1)
      : columns(columns),
        step(plane_step(rows, columns)),
        memory_(checked_product(step, copies * kWinogradPlanes)) {}

  float* row(int64_t i) const { return memory_.data() + i * columns; }
  float* copy(int64_t i) const { return memory_.data() + i * kWinogradPlanes * step; }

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
        side_(kWinogradSide + 1 - w_.y.taps),
        down_(ceil_div(w_.y.output, side_)),
        across_(ceil_div(w_.x.output, side_)) {}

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
    return 0.02 * static_cast<double>(count() * kWinogradPlanes * w_.channels * filters_);
  }

  void inputs_to_planes(Interval tiles, const float* input, const Planes& planes) const {
    for_each(tiles, w_.channels, [&](int64_t i, int64_t image, int64_t y, int64_t x) {
      const Square s = square(image, w_.y.position(y), w_.x.position(x), w_.y.input, w_.x.input,
                              kWinogradSide, w_.channels);
      transforms.from_input(s, input, planes.row(i), planes.step);
    });
  }

  /// Calls `visit(i, square)` for the outputs of each of `tiles`.
  template <class Visit>
  void for_each_output(Interval tiles, const Visit& visit) const {
    for_each(tiles, filters_, [&](int64_t i, int64_t image, int64_t y, int64_t x) {
      visit(i, square(image, y, x, w_.y.output, w_.x.output, side_, filters_));
    });
  }

  /// Calls `visit(channel, square)` for the taps of each input channel.
  template <class Visit>
  void for_each_filter(const Visit& visit) const {
    const int64_t size = w_.channels * filters_;
    const Interval all = {0, w_.y.taps};
    parallel_for(w_.channels, kTransformNanos * static_cast<double>(filters_),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t c = begin; c < end; ++c)
                     visit(c, Square{c * filters_, w_.x.taps * size, size, all, all, filters_});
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
    const double per_tile =
        1.2 * kWinogradPlanes * channels * outputs + 250 * inputs + 150 * outputs;
    const double of_filter = 400 * channels * outputs;
    return direct > 1e5 && static_cast<double>(count()) * per_tile + of_filter < 0.8 * direct;
  }

  template <class Visit>
  void for_each(Interval tiles, int64_t channels, const Visit& visit) const {
    parallel_for(tiles.size(), kTransformNanos * static_cast<double>(channels),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t i = begin; i < end; ++i) {
                     const int64_t row = (tiles.begin + i) / across_;
                     visit(i, row / down_, row % down_ * side_,
                           (tiles.begin + i) % across_ * side_);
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
  int64_t side_;
  int64_t down_;
  int64_t across_;
};

/// As many tiles as fill a good part of the second-level cache, if the filter's planes fit beside
/// them. Otherwise enough to make reading those worth while.
int64_t block_size(const Window& w, int64_t filters) {
  constexpr int64_t kCachedChannels = 2304;
  const int64_t channels = w.channels + filters;
  return kTileRows *
         (channels <= 128 ? std::max<int64_t>(4, kCachedChannels / (kTileRows * channels)) : 8);
}

}  // namespace

int64_t winograd_filter_size(const Window& w, int64_t filters) {
  if (!Tiling::applies(w, filters)) return 0;
  return checked_product(plane_step(w.channels, filter_row_step(filters)), kWinogradPlanes);
}

void winograd_transform_filter(const Window& w, int64_t filters, const float* filter,
                               float* transformed) {
  const Tiling tiling(w, filters);
  const int64_t row_step = filter_row_step(filters);
  const int64_t step = plane_step(w.channels, row_step);
  tiling.for_each_filter([&](int64_t c, const Square& taps) {
    tiling.transforms.from_filter(taps, filter, transformed + c * row_step, step);
  });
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
  const Tiling tiling(w, filters);
  const int64_t row_step = filter_row_step(filters);

  // Threads share out the blocks, unless those are few: then they share each step of a single one.
  constexpr int64_t kLeastBlocks = 8;
  int64_t block = block_size(w, filters);
  if (tiling.count() < kLeastBlocks * block) block = tiling.count();
  const int64_t blocks = ceil_div(tiling.count(), block);
  std::atomic<bool> is_finite = true;
  const auto run_blocks = [&](int64_t begin, int64_t end) {
    const Planes inputs(block, w.channels);
    const Planes outputs(block, filters);
    for (int64_t index = begin; index < end && is_finite; ++index) {
      const Interval tiles = {index * block, std::min(tiling.count(), (index + 1) * block)};
      tiling.inputs_to_planes(tiles, input, inputs);
      multiply<float>({.a = inputs.row(0),
                       .a_rows = {tiles.size(), w.channels},
                       .a_depth = {w.channels, 1},
                       .b = transformed,
                       .b_depth = row_step,
                       .columns = filters,
                       .c = outputs.row(0),
                       .c_rows = {tiles.size(), filters},
                       .batch_steps = {inputs.step, plane_step(w.channels, row_step), outputs.step},
                       .b_is_padded = true},
                      {kWinogradPlanes});
      tiling.for_each_output(tiles, [&](int64_t i, const Square& square) {
        if (!tiling.transforms.to_output(square, outputs.row(i), outputs.step, epilogue, output))
          is_finite = false;
      });
    }
  };
  blocks == 1 ? run_blocks(0, 1)
              : parallel_for(blocks, tiling.nanos() / static_cast<double>(blocks), run_blocks);
  return is_finite;
}

bool winograd_filter_gradient(const Window& w, int64_t filters, const float* input,
                              const float* output_grad, float* filter_grad) {
  if (!Tiling::applies(w, filters)) return false;
  const Tiling tiling(w, filters);
  // Each slice of the tiles has its own sums, which stay small beside what they are made of.
  constexpr int64_t kMaxSlices = 16;
  const int64_t block = block_size(w, filters);
  const int64_t most = std::clamp<int64_t>(
      tiling.count() / (4 * std::max({block, w.channels, filters})), 1, kMaxSlices);
  const auto slices = static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(most)));
  const Planes sums(w.channels, filters, slices);
  const auto run_slices = [&](int64_t begin, int64_t end) {
    const int64_t rows = slices == 1 ? std::min(tiling.count(), 4 * block) : block;
    const Planes inputs(rows, w.channels);
    const Planes grads(rows, filters);
    for (int64_t slice = begin; slice < end; ++slice) {
      const Interval all = {tiling.count() * slice / slices, tiling.count() * (slice + 1) / slices};
      for (int64_t first = all.begin; first < all.end; first += rows) {
        const Interval tiles = {first, std::min(all.end, first + rows)};
        tiling.inputs_to_planes(tiles, input, inputs);
        tiling.for_each_output(tiles, [&](int64_t i, const Square& square) {
          tiling.transforms.from_output(square, output_grad, grads.row(i), grads.step);
        });
        multiply<float>({.a = inputs.row(0),
                         .a_rows = {w.channels, 1},
                         .a_depth = {tiles.size(), w.channels},
                         .b = grads.row(0),
                         .b_depth = filters,
                         .columns = filters,
                         .c = sums.copy(slice),
                         .c_rows = {w.channels, filters},
                         .batch_steps = {inputs.step, grads.step, sums.step},
                         .accumulate = first != all.begin},
                        {kWinogradPlanes});
      }
    }
  };
  slices == 1 ? run_slices(0, 1)
              : parallel_for(slices, tiling.nanos() / static_cast<double>(slices), run_slices);

  if (slices > 1) {
    const int64_t size = w.channels * filters;
    parallel_for(kWinogradPlanes, 0.1 * static_cast<double>(slices * size),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t i = begin; i < end; ++i) {
                     float* plane = sums.copy(0) + i * sums.step;
                     tile_kernels<float>().finish_row(plane, slices, kWinogradPlanes * sums.step,
                                                      size, {}, plane);
                   }
                 });
  }
  std::atomic<bool> is_finite = true;
  tiling.for_each_filter([&](int64_t c, const Square& taps) {
    if (!tiling.transforms.to_filter(taps, sums.row(c), sums.step, {}, filter_grad))
      is_finite = false;
  });
  return is_finite;
}

}  // namespace suiro::kernels
