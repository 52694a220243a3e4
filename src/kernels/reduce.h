// Reductions along one axis of a dense array.
#pragma once

#include <cstdint>

#include "suiro/dtype.h"

namespace suiro::kernels {

/// For bool, kMin is "all" and kMax "any".
enum class Reduction : std::uint8_t { kSum, kSumOfSquares, kProduct, kMax, kMin };

/// An array seen as [outer, length, inner], to be reduced or scanned along its middle axis.
struct AxisView {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

/// Reduces `in` to `out`, which is [outer, inner], using threads. `length` must be positive, and
/// `dtype` its own computing_dtype(). Elements are combined in a tree that depends only on the
/// sizes, so rounding errors grow with the logarithm of the length. NaN propagates.
void reduce(Reduction reduction, DType dtype, const void* in, AxisView view, void* out);

/// The sum of each column of a [rows, columns] matrix, for float32 or float64; zeros if there are
/// no rows.
void sum_columns(DType dtype, const void* in, std::int64_t rows, std::int64_t columns, void* out);

/// The position of the first greatest or least element along the middle axis, for kMax or kMin.
/// As in TensorFlow, a NaN is passed over.
void arg_reduce(Reduction reduction, DType dtype, const void* in, AxisView view, std::int64_t* out);

/// Running sums or products along the middle axis. With `exclusive`, each leaves out its own
/// element.
void scan(Reduction reduction, DType dtype, const void* in, AxisView view, bool exclusive,
          bool reverse, void* out);

}  // namespace suiro::kernels
