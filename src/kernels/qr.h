#pragma once

#include <cstdint>

namespace suiro::kernels {

/// Factors the row-major matrix `a` by Householder reflections into `q`, with `inner` orthonormal
/// columns, and the upper-triangular `r`, with `inner` rows. `inner` is `rows`, or the lesser of
/// `rows` and `columns`.
void qr(const double* a, std::int64_t rows, std::int64_t columns, std::int64_t inner, double* q,
        double* r);

}  // namespace suiro::kernels
