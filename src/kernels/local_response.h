// Local response normalisation across the channels of each pixel, for floats and doubles.
#pragma once

#include <cstdint>

namespace suiro::kernels {

/// Each element is divided by (bias + alpha * s) ^ beta, where s is the sum of the squares of the
/// channels within `radius` of it. `depth` is positive.
struct LocalResponse {
  std::int64_t pixels;
  std::int64_t depth;
  std::int64_t radius;
  float bias;
  float alpha;
  float beta;
};

/// Normalises `in`; or, given the gradient of that result, writes the gradient of `in`.
template <class T>
void normalize_response(const LocalResponse& problem, const T* in, const T* grad, T* out);

}  // namespace suiro::kernels
