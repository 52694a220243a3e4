// Vector code between float16 and float32, with the results of Half's own conversions.
#pragma once

#include <cstdint>

#include "suiro/dtype.h"

namespace suiro::kernels {

void widen_halves(const Half* in, float* out, std::int64_t count);
void narrow_to_halves(const float* in, Half* out, std::int64_t count);

}  // namespace suiro::kernels
