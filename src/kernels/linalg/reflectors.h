// Householder reflections. They act on the rows of padded matrices, so the columns of a matrix to
// be factored are held as rows.
#pragma once

#include <cstdint>

#include "kernels/linalg/matrix.h"

namespace suiro::kernels {

/// Reflection i is `I - weight * v v'`, where v is zero before element `i + shift`, and one there.
template <class T>
class Reflectors {
 public:
  Reflectors(std::int64_t count, std::int64_t length, std::int64_t shift = 0)
      : vectors_(count, length), weights_(1, count), shift_(shift) {}

  const T* vector(std::int64_t i) const { return vectors_[i]; }
  T weight(std::int64_t i) const { return weights_[0][i]; }

  /// Chooses reflection i to clear `row` after element `i + shift`, and gives what that element
  /// becomes. It is the identity if the length of what it would clear is `negligible` or less.
  T choose(std::int64_t i, const T* row, double negligible = 0);
  /// Chooses each reflection in turn for a row of `matrix`, and applies it to the rows below. That
  /// leaves a lower triangle, and anything above it.
  void triangularize(const Matrix<T>& matrix) { triangularize(matrix, {0, vectors_.rows}); }

  /// Multiplies `rows` by each of some reflections in turn.
  void apply(Interval which, const Matrix<T>& rows) const;
  /// Multiplies `rows` by all the reflections, last first. Rows of the identity take less work.
  void undo(const Matrix<T>& rows, bool are_of_identity = false) const;
  /// Sets `rows` to the first columns of the reflections' product.
  void write_basis(const Matrix<T>& rows) const {
    set_identity(rows);
    undo(rows, true);
  }

 private:
  void triangularize(const Matrix<T>& matrix, Interval which);
  void apply_block(Interval which, bool is_reversed, const Matrix<T>& rows) const;

  PaddedMatrix<T> vectors_;
  PaddedMatrix<T> weights_;
  std::int64_t shift_;
};

extern template class Reflectors<float>;
extern template class Reflectors<double>;

}  // namespace suiro::kernels
