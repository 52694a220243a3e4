// Factoring matrices of floats or doubles, which must not be empty. Results are dense and
// row-major. Functions that return a bool say whether the matrix had such factors.
#pragma once

#include <cstdint>

#include "kernels/linalg/matrix.h"

namespace suiro::kernels {

/// Reads the lower triangle of `a`.
template <class T>
bool cholesky(const MatrixView<T>& a, T* lower);

/// L below the diagonal and U from it on. Row i of their product is row `order[i]` of `a`.
template <class T>
bool lu(const MatrixView<T>& a, T* factors, std::int64_t* order);

/// Solves `a x = right`. A null `right` stands for the identity.
template <class T>
bool solve(const MatrixView<T>& a, const T* right, const Matrix<T>& x);
/// Solves `a x = right`, reading only one triangle of `a`.
template <class T>
bool solve_triangular(const MatrixView<T>& a, bool is_lower, const T* right, const Matrix<T>& x);

/// `factor * exp(exponent)`, which cannot overflow.
struct Determinant {
  double factor = 1;
  double exponent = 0;
};
template <class T>
Determinant determinant(const MatrixView<T>& a);

/// `q` has `inner` orthonormal columns, and the upper-triangular `r` as many rows. `inner` is the
/// number of a's rows, or the lesser of its sizes.
template <class T>
void qr(const MatrixView<T>& a, std::int64_t inner, T* q, T* r);

/// Reads the lower triangle of a symmetric matrix. The values ascend; `vectors` may be null.
template <class T>
bool eigendecompose(const MatrixView<T>& a, T* values, T* vectors);

/// A stack of matrices and their singular values, which descend. `u` and `v` are both null, or
/// square if `is_full`, or else have a column for each value.
template <class T>
struct SingularValueProblem {
  std::int64_t count;
  std::int64_t rows;
  std::int64_t columns;
  bool is_full;
  const T* matrices;
  T* values;
  T* u;
  T* v;
};
/// The results of a matrix that is not finite are NaN.
template <class T>
void svd(const SingularValueProblem<T>& problem);

}  // namespace suiro::kernels
