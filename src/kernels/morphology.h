// Greyscale dilation of NHWC images, of floats or doubles: the greatest sum of a pixel and a tap of
// the filter in each window. The first of equal sums counts, and NaN never does.
#pragma once

#include <cstdint>

#include "kernels/window.h"

namespace suiro::kernels {

enum class Morphology : std::uint8_t { kForward, kInputGradient, kFilterGradient };

/// `filter` is [y taps, x taps, window.channels]. Only the gradients read `output_grad`.
template <class T>
void dilate(Morphology pass, const Window& window, const T* input, const T* filter,
            const T* output_grad, T* out);

}  // namespace suiro::kernels
