// The implicit QR iterations on tridiagonal and bidiagonal matrices. They work in double, to the
// precision of T, on matrices whose norm is not far from 1, and say whether they converged.
#pragma once

#include <cstdint>

#include "kernels/linalg/matrix.h"

namespace suiro::kernels {

/// A diagonal of `size` elements, and the `size - 1` beside it.
struct Band {
  std::int64_t size;
  double* diagonal;
  double* off_diagonal;
};

/// Leaves the eigenvalues on the diagonal, and rotates the rows of `vectors` to match, unless it is
/// null.
template <class T>
bool diagonalize_tridiagonal(const Band& band, const Matrix<T>* vectors);

/// Leaves the singular values of an upper bidiagonal matrix on the diagonal, with either sign, and
/// rotates the rows of `left` and `right` to match, unless both are null.
template <class T>
bool diagonalize_bidiagonal(const Band& band, const Matrix<T>* left, const Matrix<T>* right);

}  // namespace suiro::kernels
