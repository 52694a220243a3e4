// Matrix products of complex numbers and of integers, with the arguments of gemm().
#pragma once

#include <complex>

#include "kernels/gemm.h"

namespace suiro::kernels {

/// With `conjugates`, an operand that is transposed is conjugated too.
template <class T>
void complex_gemm(const GemmShape& shape, bool conjugates, const std::complex<T>* a,
                  const std::complex<T>* b, std::complex<T>* c, const GemmBatch& batch);

/// For int32 and int64. Sums wrap around.
template <class T>
void integer_gemm(const GemmShape& shape, const T* a, const T* b, T* c, const GemmBatch& batch);

}  // namespace suiro::kernels
