// The vector code under resizing and cropping, with vectors along the channels or along a row.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/resize.h"

namespace suiro::kernels {

/// Where a new pixel lies between two old ones, whose offsets in a row count elements.
struct Between {
  std::int64_t low;
  std::int64_t high;
  float fraction;
};

/// A row of new pixels, which lies between two old rows.
struct BilinearRow {
  std::span<const Between> columns;
  std::int64_t channels;
  /// The elements in an old row.
  std::int64_t line;
};

/// Interpolates by differences, so that an even area keeps exactly its value. `image` has uint8 or
/// float32 elements, and the offsets of `rows` count them.
void bilinear_row(const BilinearRow& row, const void* image, bool has_bytes, Between rows,
                  float* out);
/// Adds `share` of each new pixel's gradient to the two old pixels of one row.
void spread_row(const BilinearRow& row, const float* grads, float share, float* old_row);
/// Adds each new pixel's gradient to the first of its old pixels.
void add_to_pixels(const BilinearRow& row, const float* grads, float* old_row);

/// The sums over a row of its gradient times the image's slope: downwards, across, and across
/// again with each pixel weighted by `weights`.
struct Slopes {
  float down;
  float across;
  float weighted_across;
};
Slopes slopes_of_row(const BilinearRow& row, const float* image, Between rows, const float* grads,
                     const float* weights);

/// How many elements of working space weighted_row() needs beyond an old row.
inline constexpr std::int64_t kRowSlack = 16;

/// Writes new row `y` of one image as the weighted sums of its taps. T is float or double.
template <class T>
void weighted_row(const Resize& problem, const T* image, std::int64_t y, T* space, T* out);

}  // namespace suiro::kernels
