// The gradient of a float filter of 3 by 3 or 5 by 5, where most of the outputs' gradient is zero,
// as it is behind max pooling and ReLU. Its work is in proportion to the rest.
#pragma once

#include <cstdint>

#include "kernels/window.h"

namespace suiro::kernels {

/// As convolve_filter_gradient(). Returns false, and leaves the work to that, if it would not be
/// faster, or if an input is not finite and so makes NaN even of a zero.
bool sparse_filter_gradient(const Window& window, std::int64_t filters, const float* input,
                            const float* output_grad, float* filter_grad);

}  // namespace suiro::kernels
