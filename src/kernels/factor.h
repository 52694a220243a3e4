// Factoring row-major matrices, which must not be empty. Those that return a bool say whether the
// matrix had such factors.
#pragma once

#include <cstdint>

namespace suiro::kernels {

/// Reads the lower triangle of `a`.
bool cholesky(const double* a, std::int64_t size, double* lower);

/// Replaces `right`, which has `columns` columns, by the solution of `a x = right`.
bool solve(const double* a, std::int64_t size, std::int64_t columns, double* right);
/// The same, reading only one triangle of `a`.
bool solve_triangular(const double* a, std::int64_t size, bool is_lower, std::int64_t columns,
                      double* right);

struct LogDeterminant {
  double sign = 1;
  double log_magnitude = 0;
};
LogDeterminant log_determinant(const double* a, std::int64_t size);

/// Reads the lower triangle of a symmetric matrix. The values ascend; `vectors` may be null.
bool eigendecompose(const double* a, std::int64_t size, double* values, double* vectors);

/// The singular values descend. `u` and `v` are both null, or square if `is_full`, or else have a
/// column for each value.
void svd(const double* a, std::int64_t rows, std::int64_t columns, bool is_full, double* values,
         double* u, double* v);

}  // namespace suiro::kernels
