#pragma once

#include <complex>
#include <cstdint>

namespace suiro::kernels {

/// Replaces each line along the middle axis of an array of shape [outer, length, inner] by its
/// discrete Fourier transform. The inverse divides by `length`.
void fourier_transform(std::complex<double>* data, std::int64_t outer, std::int64_t length,
                       std::int64_t inner, bool inverse);

}  // namespace suiro::kernels
