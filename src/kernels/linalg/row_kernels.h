// The vector code of linear algebra. Blocking and threading are left to its callers. "Padded"
// means laid out as the rows of a PaddedMatrix are.
#pragma once

#include <cstdint>

#include "kernels/linalg/matrix.h"

namespace suiro::kernels {

/// One triangle of a square matrix. The other is never read.
template <class T>
struct Triangle {
  MatrixView<T> matrix;
  bool is_lower;
  bool has_unit_diagonal = false;
};

/// The greatest triangle that `substitute` takes.
inline constexpr std::int64_t kMaxSubstitution = 64;
/// The greatest size that `diagonalize_by_jacobi` takes.
inline constexpr std::int64_t kMaxJacobi = 15;

/// Replaces rows x and y by `cosine * x + sine * y` and `cosine * y - sine * x`.
template <class T>
struct Rotation {
  T cosine;
  T sine;
};

/// A pass of a two-sided reduction over the rows of a padded matrix, from column `first` on. It
/// finishes the step before, by taking off `left * right'`, and starts the step of `reflector`.
/// All vectors are padded.
template <class T>
struct ReductionPass {
  Matrix<T> matrix;
  std::int64_t first;
  const T* left;
  const T* right;
  const T* reflector;
  T weight;
  T* sums;
};

template <class T>
struct RowKernels {
  std::int64_t lanes;
  /// The elements in a row of `rotate`'s strip.
  std::int64_t strip_width;

  /// to = factor * from, whose rows are contiguous. A zero is never negative.
  void (*scale)(T factor, const MatrixView<T>& from, const Matrix<T>& to);
  T (*dot)(const T* x, const T* y, std::int64_t count);
  /// y += factor * x, for padded vectors and whole vectors' worth around `range`.
  void (*add_scaled)(T factor, const T* x, T* y, Interval range);
  /// Of a padded matrix. NaN if an element is not finite.
  T (*greatest_magnitude)(const Matrix<T>& matrix);

  /// Replaces `right` by minus the solution of `triangle * x = right`.
  void (*substitute)(const Triangle<T>& triangle, const Matrix<T>& right);
  /// Replaces the upper triangle of a padded block by U, where U'U is the block.
  bool (*factor_definite)(const Matrix<T>& block);
  /// Gaussian elimination within `columns` of a padded matrix, which are whole lines. Row k is
  /// exchanged, whole, with row `pivots[k]`.
  void (*eliminate)(const Matrix<T>& matrix, Interval columns, std::int64_t* pivots);

  /// Multiplies padded rows by `I - weight * v v'`. The padded `v` is zero before `first`.
  void (*reflect)(const T* v, T weight, std::int64_t first, const Matrix<T>& rows);
  /// For a symmetric matrix with an even number of rows, which loses `right * left'` too: adds its
  /// product with the reflector to `sums`. Only the lines from the diagonal's on are kept.
  void (*reduce_symmetric)(const ReductionPass<T>& pass, Interval rows);
  /// Reflects each row. Its element `first` then goes to `column`, and times the row to `sums`.
  void (*reduce_general)(const ReductionPass<T>& pass, Interval rows, T* column);

  /// Applies rotation i to rows i and i + 1 of an aligned strip, for each i in turn.
  void (*rotate)(const Rotation<T>* rotations, std::int64_t count, T* strip);
  /// `a` holds `lanes` square matrices, interleaved, and is left with their signed singular values
  /// on its diagonal. The rows of `u` and `v`, unless null, take the same rotations.
  void (*diagonalize_by_jacobi)(std::int64_t size, T* a, T* u, T* v);
};

/// Those for this processor.
template <class T>
const RowKernels<T>& row_kernels();
template <>
const RowKernels<float>& row_kernels();
template <>
const RowKernels<double>& row_kernels();

}  // namespace suiro::kernels
