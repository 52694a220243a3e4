// A complex product is one real product of twice the depth and twice the columns.
#include "core/parallel.h"
#include "kernels/linalg/other_products.h"
#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// A complex matrix as reals. Its steps lead from one real part to another.
template <class T>
struct ComplexOperand {
  const T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_step;
  int64_t column_step;
  T sign;  ///< Of its imaginary parts.

  ComplexOperand(const std::complex<T>* numbers, int64_t rows, int64_t columns, bool is_transposed,
                 bool conjugates)
      : data(reinterpret_cast<const T*>(numbers)),
        rows(rows),
        columns(columns),
        row_step(is_transposed ? 2 : 2 * columns),
        column_step(is_transposed ? 2 * rows : 2),
        sign(is_transposed && conjugates ? -1 : 1) {}

  ComplexOperand transposed() const {
    ComplexOperand result = *this;
    std::swap(result.rows, result.columns);
    std::swap(result.row_step, result.column_step);
    return result;
  }
};

/// Each row of b becomes two: itself, for a's real parts, and i times itself.
template <class T>
void multiply_by_expanding(const ComplexOperand<T>& a, const ComplexOperand<T>& b, T* c) {
  const int64_t width = 2 * b.columns;
  Workspace<T> space(checked_product(2 * b.rows, width));
  T* expanded = space.data();
  parallel_for(b.rows, 0.5 * static_cast<double>(width), [&](int64_t begin, int64_t end) {
    const ComplexOperand<T> from = b;
    const T turn = a.sign;
    constexpr int64_t kBlock = 64;
    for (int64_t left = 0; left < from.columns; left += kBlock) {
      const int64_t right = std::min(left + kBlock, from.columns);
      for (int64_t p = begin; p < end; ++p) {
        T* to = expanded + 2 * p * width;
        for (int64_t j = left; j < right; ++j) {
          const T* z = from.data + p * from.row_step + j * from.column_step;
          const T re = z[0];
          const T im = from.sign * z[1];
          to[2 * j] = re;
          to[2 * j + 1] = im;
          to[width + 2 * j] = -turn * im;
          to[width + 2 * j + 1] = turn * re;
        }
      }
    }
  });
  multiply<T>({.a = a.data,
               .a_rows = {a.rows, a.row_step},
               .a_depth = StridedAxis::nested({{a.columns, a.column_step}, {2, 1}}),
               .b = expanded,
               .b_depth = width,
               .columns = width,
               .c = c,
               .c_rows = {a.rows, width}});
}

/// The real and imaginary parts of a's rows multiply b, whose rows are contiguous, as it lies.
template <class T>
void multiply_by_parts(const ComplexOperand<T>& a, const ComplexOperand<T>& b, T* c) {
  const int64_t width = 2 * b.columns;
  Workspace<T> space(2 * a.rows * width);
  multiply<T>({.a = a.data,
               .a_rows = StridedAxis::nested({{a.rows, a.row_step}, {2, 1}}),
               .a_depth = {a.columns, a.column_step},
               .b = b.data,
               .b_depth = b.row_step,
               .columns = width,
               .c = space.data(),
               .c_rows = {2 * a.rows, width}});
  const T* parts = space.data();
  parallel_for(a.rows, 0.5 * static_cast<double>(width), [&](int64_t begin, int64_t end) {
    const T a_sign = a.sign;
    const T b_sign = b.sign;
    for (int64_t i = begin; i < end; ++i) {
      const T* by_real = parts + 2 * i * width;
      const T* by_imaginary = by_real + width;
      T* out = c + i * width;
      for (int64_t j = 0; j < width; j += 2) {
        out[j] = by_real[j] - a_sign * b_sign * by_imaginary[j + 1];
        out[j + 1] = b_sign * by_real[j + 1] + a_sign * by_imaginary[j];
      }
    }
  });
}

template <class T>
void multiply_by_loops(const ComplexOperand<T> a, const ComplexOperand<T> b, T* c) {
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < b.columns; ++j, c += 2) {
      T sums[4] = {};
      for (int64_t p = 0; p < a.columns; ++p) {
        const T* x = a.data + i * a.row_step + p * a.column_step;
        const T* y = b.data + p * b.row_step + j * b.column_step;
        sums[0] += x[0] * y[0];
        sums[1] += x[0] * y[1];
        sums[2] += x[1] * y[0];
        sums[3] += x[1] * y[1];
      }
      c[0] = sums[0] - a.sign * b.sign * sums[3];
      c[1] = b.sign * sums[1] + a.sign * sums[2];
    }
  }
}

/// Unless the product is too small to repay either, takes the way that rewrites fewer numbers.
template <class T>
void multiply_complex(const ComplexOperand<T>& a, const ComplexOperand<T>& b, T* c) {
  if (a.rows * a.columns * b.columns <= 128) return multiply_by_loops(a, b, c);
  const bool is_row = a.rows == 1 && b.column_step != 2;
  const bool is_column = b.columns == 1 && a.column_step != 2;
  if (is_row) return multiply_by_expanding(b.transposed(), a.transposed(), c);
  if (is_column) return multiply_by_parts(b.transposed(), a.transposed(), c);
  if (b.column_step == 2 && b.columns > 2 && a.rows <= a.columns) return multiply_by_parts(a, b, c);
  multiply_by_expanding(a, b, c);
}

}  // namespace

template <class T>
void complex_gemm(const GemmShape& s, bool conjugates, const std::complex<T>* a,
                  const std::complex<T>* b, std::complex<T>* c, const GemmBatch& batch) {
  if (s.depth == 0) {
    std::fill_n(c, batch.count * s.rows * s.columns, T(0));
    return;
  }
  const double nanos = 100 + 0.1 * static_cast<double>((s.rows + 8) * s.columns * s.depth);
  parallel_for(batch.count, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const auto* left = a + (batch.a_indices ? batch.a_indices[i] : i) * s.rows * s.depth;
      const auto* right = b + (batch.b_indices ? batch.b_indices[i] : i) * s.depth * s.columns;
      multiply_complex<T>({left, s.rows, s.depth, s.transpose_a, conjugates},
                          {right, s.depth, s.columns, s.transpose_b, conjugates},
                          reinterpret_cast<T*>(c + i * s.rows * s.columns));
    }
  });
}

template void complex_gemm(const GemmShape&, bool, const std::complex<float>*,
                           const std::complex<float>*, std::complex<float>*, const GemmBatch&);
template void complex_gemm(const GemmShape&, bool, const std::complex<double>*,
                           const std::complex<double>*, std::complex<double>*, const GemmBatch&);

}  // namespace suiro::kernels
