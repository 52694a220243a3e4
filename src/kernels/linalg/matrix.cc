#include "kernels/linalg/matrix.h"

#include <cmath>
#include <limits>

#include "core/parallel.h"
#include "kernels/gemm.h"
#include "kernels/linalg/row_kernels.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Calls `body(rows)` on blocks of a matrix's rows, for a pass over memory.
template <class T, class Body>
void for_row_blocks(const Matrix<T>& matrix, const Body& body) {
  constexpr int64_t kRows = 16;
  if (matrix.rows <= kRows) return body(Interval{0, matrix.rows});
  parallel_for(ceil_div(matrix.rows, kRows), 0.1 * static_cast<double>(kRows * matrix.columns),
               [&](int64_t begin, int64_t end) {
                 body(Interval{begin * kRows, std::min(end * kRows, matrix.rows)});
               });
}

template <class T>
Product<T> product_of_views(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c) {
  return {.a = a.data,
          .a_rows = {a.rows, a.row_step},
          .a_depth = {a.columns, a.column_step},
          .b = b.data,
          .b_depth = b.row_step,
          .b_column = b.column_step,
          .columns = b.columns,
          .c = c.data,
          .c_rows = {c.rows, c.stride}};
}

/// With so few columns, vectors must run along a's rows or its columns, whichever are contiguous.
template <class T>
void add_narrow_product(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c) {
  Workspace<T> space(c.rows * c.columns);
  const bool by_rows = a.column_step == 1;
  const Matrix<T> sums = by_rows ? Matrix<T>::dense(space.data(), c.rows, c.columns)
                                 : Matrix<T>::dense(space.data(), c.columns, c.rows);
  set_product(by_rows ? a : b.transposed(), by_rows ? b : a.transposed(), sums);
  const MatrixView<T> terms = by_rows ? sums.view() : sums.transposed();
  for (int64_t i = 0; i < c.rows; ++i) {
    for (int64_t j = 0; j < c.columns; ++j) c[i][j] += terms(i, j);
  }
}

}  // namespace

template <class T>
void copy_matrix(const MatrixView<T>& from, const Matrix<T>& to) {
  if (to.rows * to.columns <= 16) {
    for (int64_t i = 0; i < to.rows; ++i) {
      for (int64_t j = 0; j < to.columns; ++j) to[i][j] = from(i, j);
    }
    return;
  }
  for_row_blocks(to, [&](Interval rows) {
    if (from.column_step != 1) {
      return transpose_matrix(&from(rows.begin, 0), from.column_step, to.columns, rows.size(),
                              to[rows.begin], to.stride);
    }
    for (int64_t i = rows.begin; i < rows.end; ++i) std::copy_n(&from(i, 0), to.columns, to[i]);
  });
}

template <class T>
void scale_matrix(T factor, const MatrixView<T>& from, const Matrix<T>& to) {
  if (from.column_step != 1) copy_matrix(from, to);
  const MatrixView<T> source = from.column_step == 1 ? from : to.view();
  for_row_blocks(to, [&](Interval rows) {
    row_kernels<T>().scale(factor, source.block(rows, {0, to.columns}), to.row_block(rows));
  });
}

template <class T>
void set_identity(const Matrix<T>& matrix) {
  for_row_blocks(matrix, [&](Interval rows) {
    for (int64_t i = rows.begin; i < rows.end; ++i) {
      std::fill_n(matrix[i], matrix.columns, T(0));
      if (i < matrix.columns) matrix[i][i] = 1;
    }
  });
}

template <class T>
double normalize_matrix(const Matrix<T>& padded) {
  const T greatest = row_kernels<T>().greatest_magnitude(padded);
  if (!std::isfinite(greatest)) return greatest;
  constexpr int kMost = std::numeric_limits<T>::max_exponent - 2;
  const double scale = std::ldexp(1.0, std::clamp(std::ilogb(greatest), -kMost, kMost));
  scale_matrix(static_cast<T>(1 / scale), padded.view(), padded);
  return scale;
}

template <class T>
void set_product(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c) {
  multiply(product_of_views(a, b, c));
}

template <class T>
void add_product(const MatrixView<T>& a, const MatrixView<T>& b, const Matrix<T>& c) {
  if (c.columns <= 2) return add_narrow_product(a, b, c);
  Product<T> product = product_of_views(a, b, c);
  product.accumulate = true;
  multiply(product);
}

#define SUIRO_INSTANTIATE(T)                                                               \
  template void copy_matrix(const MatrixView<T>&, const Matrix<T>&);                       \
  template void scale_matrix(T, const MatrixView<T>&, const Matrix<T>&);                   \
  template void set_identity(const Matrix<T>&);                                            \
  template double normalize_matrix(const Matrix<T>&);                                      \
  template void set_product(const MatrixView<T>&, const MatrixView<T>&, const Matrix<T>&); \
  template void add_product(const MatrixView<T>&, const MatrixView<T>&, const Matrix<T>&);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
