// The vector code under resize.cc, with vectors along the channels. Each function writes new row
// `y` of one image.
#pragma once

#include <cstdint>

#include "kernels/resize.h"

namespace suiro::kernels {

/// Interpolates by differences, so that an even area keeps exactly its value.
void bilinear_row(const Resize& problem, const float* image, std::int64_t y, float* out);
/// The weighted sums of the taps, for any method. T is float or double.
template <class T>
void weighted_row(const Resize& problem, const T* image, std::int64_t y, T* out);

}  // namespace suiro::kernels
