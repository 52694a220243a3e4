// Winograd's convolution, for float filters of 3 by 3 or 5 by 5 with many channels. It makes 2 by 2
// outputs at a time, with 44% or 36% of the multiplications.
//
// Its sums hold terms that cancel only up to rounding, so it is used only where each such term is
// of an input that the output depends on anyway. That rules out larger tiles, whose outputs read
// their neighbours' windows; filters that mask some taps; and the filter's gradient, in which each
// zero of either operand is such a mask.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/window.h"

namespace suiro::kernels {

/// As convolve(). Returns false, and leaves the work to convolve_directly(), if it would not be
/// much faster, or if some but not all of the taps between two channels are zero.
bool winograd_convolve(const Window& window, std::int64_t filters, const float* input,
                       const float* filter, float* output, const Epilogue<float>& epilogue,
                       const float* transformed = nullptr);

/// The filter as winograd_convolve() would transform it, which depends on no size but the filter's.
/// Its size is 0 if that function would not be used for these sizes.
std::int64_t winograd_filter_size(const Window& window, std::int64_t filters);
void winograd_transform_filter(const Window& window, std::int64_t filters, const float* filter,
                               float* transformed);

}  // namespace suiro::kernels
