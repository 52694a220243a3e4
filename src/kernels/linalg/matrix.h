// Views of matrices of floats or doubles, and the copies and products that factoring is made of.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/interval.h"
#include "kernels/workspace.h"

namespace suiro::kernels {

/// The elements of a cache line: a whole number of vectors on every processor.
template <class T>
inline constexpr std::int64_t kLine = kAlignment / sizeof(T);

/// A matrix to read. One of its steps is 1.
template <class T>
struct MatrixView {
  const T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_step;
  std::int64_t column_step = 1;

  static MatrixView dense(const T* data, std::int64_t rows, std::int64_t columns) {
    return {data, rows, columns, columns};
  }
  const T& operator()(std::int64_t i, std::int64_t j) const {
    return data[i * row_step + j * column_step];
  }
  MatrixView block(Interval i, Interval j) const {
    return {&(*this)(i.begin, j.begin), i.size(), j.size(), row_step, column_step};
  }
  MatrixView transposed() const { return {data, columns, rows, column_step, row_step}; }
};

/// A row-major matrix to write.
template <class T>
struct Matrix {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;

  static Matrix dense(T* data, std::int64_t rows, std::int64_t columns) {
    return {data, rows, columns, columns};
  }
  T* operator[](std::int64_t row) const { return data + row * stride; }
  Matrix block(Interval i, Interval j) const {
    return {data + i.begin * stride + j.begin, i.size(), j.size(), stride};
  }
  Matrix row_block(Interval i) const { return block(i, {0, columns}); }
  MatrixView<T> view() const { return {data, rows, columns, stride}; }
  MatrixView<T> transposed() const { return view().transposed(); }
};

/// Working space whose rows are aligned and padded with zeros to whole cache lines, so that vector
/// code needs no ragged ends. The elements themselves start uninitialised.
template <class T>
class PaddedMatrix : public Matrix<T> {
 public:
  PaddedMatrix(std::int64_t rows, std::int64_t columns)
      : Matrix<T>{nullptr, rows, columns, stride_for(columns)},
        space_(checked_product(rows, this->stride)) {
    this->data = space_.data();
    if (columns % kLine<T> == 0) return;
    for (std::int64_t i = 0; i < rows; ++i) {
      std::fill_n((*this)[i] + columns - columns % kLine<T>, kLine<T>, T(0));
    }
  }

  void clear() { std::fill_n(this->data, this->rows * this->stride, T(0)); }

 private:
  /// Long rows are an odd number of lines apart, so that they do not compete for a cache's sets.
  static std::int64_t stride_for(std::int64_t columns) {
    const std::int64_t lines = ceil_div(columns, kLine<T>);
    return (lines < 8 ? lines : lines | 1) * kLine<T>;
  }

  Workspace<T> space_;
};

template <class T>
void copy_matrix(const MatrixView<T>& from, const Matrix<T>& to);
/// to = factor * from. They may be the same.
template <class T>
void scale_matrix(T factor, const MatrixView<T>& from, const Matrix<T>& to);
template <class T>
void set_identity(const Matrix<T>& matrix);

/// Scales a padded matrix so that its greatest element is near 1, and gives the power of two that
/// undoes it. That is not finite if an element is not.
template <class T>
double normalize_matrix(const Matrix<T>& padded);

/// c = a b
template <class T>
void set_product(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c);
/// c += a b
template <class T>
void add_product(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c);

}  // namespace suiro::kernels
