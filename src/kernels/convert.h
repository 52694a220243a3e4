// Vector code for the casts that programs do in every step. Tensor::cast does them all, with the
// same results.
#pragma once

#include <cstdint>

#include "suiro/tensor.h"

namespace suiro::kernels {

using Conversion = void (*)(const void* in, void* out, std::int64_t count);

/// Null if there is no vector code for this pair.
Conversion find_conversion(DType from, DType to);

/// Applies `conversion` to a whole tensor, using threads.
void convert(Conversion conversion, const Tensor& in, Tensor& out);

}  // namespace suiro::kernels
