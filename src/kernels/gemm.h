// Matrix products of floats and doubles, vectorised and threaded. The order of every sum follows
// from the sizes alone, so results are the same bits on any number of threads.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/strided_axis.h"

namespace suiro::kernels {

/// [rows, depth] times [depth, columns]. A transposed operand is stored the other way round.
struct GemmShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  bool transpose_a = false;
  bool transpose_b = false;
};

/// Product i multiplies matrix `a_indices[i]` by matrix `b_indices[i]`. Null stands for i itself.
struct GemmBatch {
  std::int64_t count = 1;
  const std::int64_t* a_indices = nullptr;
  const std::int64_t* b_indices = nullptr;

  bool is_single() const { return count == 1 && a_indices == nullptr && b_indices == nullptr; }
};

/// c = epilogue(a b), for dense row-major matrices.
template <class T>
void gemm(const GemmShape& shape, const T* a, const T* b, T* c, const Epilogue<T>& epilogue = {},
          const GemmBatch& batch = {});

/// A right operand that many products will use can be put once in the order that they read it.
/// `packed` has packed_size() elements, and is aligned.
template <class T>
std::int64_t packed_size(const GemmShape& shape);
template <class T>
void pack_right(const GemmShape& shape, const T* b, T* packed);
/// With the bits of gemm(), if the shape allows it.
template <class T>
void gemm_packed(const GemmShape& shape, const T* a, const T* packed, T* c,
                 const Epilogue<T>& epilogue = {});

template <class T>
bool allows_packing(const GemmShape& shape);

/// Whether the product with only some `columns` of a transposed b gives them the same bits.
template <class T>
bool allows_narrowing(const GemmShape& shape, std::int64_t columns);

/// c += a b, with the bits of gemm() followed by an addition. Only for a shape that allows it.
template <class T>
void gemm_adding(const GemmShape& shape, const T* a, const T* b, T* c);
template <class T>
bool allows_adding(const GemmShape& shape);

/// How far apart the matrices of a batch lie.
struct BatchSteps {
  std::int64_t a = 0;
  std::int64_t b = 0;
  std::int64_t c = 0;
};

/// A product whose left operand and result may be scattered over memory:
///
///   c[c_rows(i) + j] = sum over p of a[a_rows(i) + a_depth(p)] * b[p * b_depth + j * b_column]
///
/// One of b's two strides is 1.
template <class T>
struct Product {
  const T* a = nullptr;
  StridedAxis a_rows;
  StridedAxis a_depth;
  const T* b = nullptr;
  std::int64_t b_depth = 0;
  std::int64_t b_column = 1;
  std::int64_t columns = 0;
  T* c = nullptr;
  StridedAxis c_rows;
  Epilogue<T> epilogue;
  BatchSteps batch_steps;
  bool accumulate = false;   ///< Adds to what c holds. Only for a positive depth.
  bool b_is_packed = false;  ///< As pack_right() leaves it. The strides are those that it had.
};

template <class T>
void multiply(const Product<T>& product, const GemmBatch& batch = {});

/// out[j * out_stride + i] = in[i * in_stride + j], for i < rows and j < columns, on this thread.
template <class T>
void transpose_matrix(const T* in, std::int64_t in_stride, std::int64_t rows, std::int64_t columns,
                      T* out, std::int64_t out_stride);

/// Applies `epilogue` in place to a dense matrix, on this thread.
template <class T>
void apply_epilogue(const Epilogue<T>& epilogue, T* c, std::int64_t rows, std::int64_t columns);

}  // namespace suiro::kernels
