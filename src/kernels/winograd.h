// Winograd's convolution, for float filters of 3 by 3 or 5 by 5 with many channels. It takes a
// quarter to a third of the multiplications, for rounding errors of a few millionths of the
// largest results nearby.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/window.h"

namespace suiro::kernels {

/// As convolve() and convolve_filter_gradient(). Each returns false, and leaves the work to those,
/// if it would not be much faster, or if a result is not finite: the transforms would spread an
/// infinity or a NaN to its neighbours.
bool winograd_convolve(const Window& window, std::int64_t filters, const float* input,
                       const float* filter, float* output, const Epilogue<float>& epilogue,
                       const float* transformed = nullptr);
bool winograd_filter_gradient(const Window& window, std::int64_t filters, const float* input,
                              const float* output_grad, float* filter_grad);

/// The filter as winograd_convolve() would transform it, which depends on no size but the filter's.
/// Its size is 0 if that function would not be used.
std::int64_t winograd_filter_size(const Window& window, std::int64_t filters);
void winograd_transform_filter(const Window& window, std::int64_t filters, const float* filter,
                               float* transformed);

}  // namespace suiro::kernels
