// Converting between element types, on the calling thread. Tensor::cast is built on it.
#pragma once

#include <cstdint>

#include "suiro/dtype.h"

namespace suiro::kernels {

/// The spans may not overlap.
using Conversion = void (*)(const void* in, void* out, std::int64_t count);

/// Null unless both types are numbers or bool. A real that an integer type cannot hold gives what
/// x86 does, as in TensorFlow.
Conversion find_conversion(DType from, DType to);

}  // namespace suiro::kernels
