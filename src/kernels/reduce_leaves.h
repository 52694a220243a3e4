// The loops at the leaves of a reduction's tree.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/reduce.h"
#include "kernels/wrapping.h"

namespace suiro::kernels {

template <Reduction r, class T>
constexpr T neutral() {
  using Limits = std::numeric_limits<T>;
  if constexpr (r != Reduction::kMax && r != Reduction::kMin) {
    return T(r == Reduction::kProduct ? 1 : 0);
  } else if constexpr (Limits::has_infinity) {
    return r == Reduction::kMax ? -Limits::infinity() : Limits::infinity();
  } else {
    return r == Reduction::kMax ? Limits::lowest() : Limits::max();
  }
}

/// A NaN wins.
template <Reduction r, class T>
T merge(T x, T y) {
  if constexpr (r == Reduction::kSum) return wrapping_add(x, y);
  if constexpr (r == Reduction::kProduct) return wrapping_mul(x, y);
  if constexpr (r == Reduction::kMax) return std::isnan(y) ? y : std::max(x, y);
  if constexpr (r == Reduction::kMin) return std::isnan(y) ? y : std::min(x, y);
}

struct ReductionLeaves {
  /// Reduces each of `count` consecutive rows of `length` elements.
  void (*rows)(const void* in, std::int64_t count, std::int64_t length, void* out) = nullptr;
  /// Reduces `count` rows, `stride` elements apart, to one row of `width` elements.
  void (*columns)(const void* in, std::int64_t count, std::int64_t stride, std::int64_t width,
                  void* out) = nullptr;
  /// The longest row that `rows` sums accurately.
  std::int64_t longest_row = 0;
  float nanos_each = 0;
};

/// Null functions where there is no vector code.
ReductionLeaves vector_reduction_leaves(Reduction reduction, DType dtype);

/// The index of the first of `count` real numbers that equals `*value`, or `count`.
std::int64_t find_first(DType dtype, const void* in, std::int64_t count, const void* value);

inline constexpr std::int64_t kMostArgColumns = 512;

/// For each of `width` columns, the first of `count` rows that holds its greatest or least element.
void arg_reduce_columns(Reduction reduction, DType dtype, const void* in, std::int64_t count,
                        std::int64_t stride, std::int64_t width, std::int64_t* out);

}  // namespace suiro::kernels
