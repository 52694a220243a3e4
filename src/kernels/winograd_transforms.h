// The vector code under winograd.cc. A square of pixels and a square of filter taps are taken to a
// square of points, at which convolution is a plain product. Each point has a plane of its own.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/window.h"

namespace suiro::kernels {

/// The side of a square of outputs. A square of inputs, or of points, is one more than the filter.
inline constexpr int kWinogradTile = 2;

/// Where a square of pixels lies. Only those in `rows` and `columns` exist; the rest read as zero.
struct Square {
  std::int64_t first;
  std::int64_t row_step;
  std::int64_t pixel_step;
  Interval rows;
  Interval columns;
  std::int64_t channels;
};

struct WinogradTransforms {
  void (*from_input)(const Square& square, const float* pixels, float* planes,
                     std::int64_t plane_step);
  /// Returns false if, for some channel, some taps are zero and others are not.
  bool (*from_filter)(const Square& square, const float* taps, float* planes,
                      std::int64_t plane_step);
  /// A result that is not finite before the epilogue becomes NaN. Returns whether there was none.
  bool (*to_output)(const Square& square, const float* planes, std::int64_t plane_step,
                    const Epilogue<float>& epilogue, float* pixels);
};

/// For a filter of side `taps`, 3 or 5.
const WinogradTransforms& winograd_transforms(std::int64_t taps);

}  // namespace suiro::kernels
