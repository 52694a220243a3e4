// Discrete Fourier transforms of floats or doubles, of any positive length. An inverse divides by
// the length.
#pragma once

#include <complex>
#include <cstdint>

namespace suiro::kernels {

/// Transforms each line along the middle axis of an array of shape [outer, length, inner]. `out`
/// may be `in`.
template <class T>
void fourier_transform(const std::complex<T>* in, std::int64_t outer, std::int64_t length,
                       std::int64_t inner, bool is_inverse, std::complex<T>* out);

/// Gives the first `length / 2 + 1` frequencies of each row of `width` reals, which is first cut or
/// padded with zeros to `length`.
template <class T>
void real_fourier_transform(const T* in, std::int64_t rows, std::int64_t width, std::int64_t length,
                            std::complex<T>* out);

/// Gives `length` reals for each row of `width` frequencies, which is cut or padded likewise.
template <class T>
void inverse_real_fourier_transform(const std::complex<T>* in, std::int64_t rows,
                                    std::int64_t width, std::int64_t length, T* out);

}  // namespace suiro::kernels
