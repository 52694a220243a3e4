// The vector code under winograd.cc. A square of pixels and a square of filter taps are taken to
// 6 by 6 points, at which convolution is a plain product. The points lie in 36 planes.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/window.h"

namespace suiro::kernels {

inline constexpr int kWinogradSide = 6;
inline constexpr int kWinogradPlanes = kWinogradSide * kWinogradSide;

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
  using ToPlanes = void (*)(const Square& square, const float* pixels, float* planes,
                            std::int64_t plane_step);
  /// Returns whether the results were finite before the epilogue.
  using FromPlanes = bool (*)(const Square& square, const float* planes, std::int64_t plane_step,
                              const Epilogue<float>& epilogue, float* pixels);

  ToPlanes from_input;
  ToPlanes from_filter;
  ToPlanes from_output;
  FromPlanes to_filter;
  FromPlanes to_output;
};

/// For a filter of side `taps`, 3 or 5. A square of outputs has side kWinogradSide + 1 - taps.
const WinogradTransforms& winograd_transforms(std::int64_t taps);

}  // namespace suiro::kernels
