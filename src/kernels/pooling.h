// Pooling of NHWC images and NDHWC volumes, of floats or doubles. Padding takes no part: it is
// never the maximum, and is not counted in an average. No size may be zero, and every window must
// touch the image.
#pragma once

#include <cstdint>

#include "kernels/window.h"

namespace suiro::kernels {

/// Of equal elements the first, row by row, is the maximum. A NaN is greater than all others.
enum class Pooling : std::uint8_t {
  kMax,
  kMaxGradient,  ///< Adds each of `values` to the place of its window's maximum.
  kAtMax,        ///< Picks from `values` the element at the place of each window's maximum.
  kAverage,
  kAverageGradient,  ///< Shares out each of `values` over its window. Ignores `input`.
};

/// An image is a volume whose axis `z` has one plane.
template <class T>
void pool(Pooling pooling, const Window& window, const T* input, const T* values, T* out,
          const WindowAxis& z = {});

}  // namespace suiro::kernels
