// The loops at the leaves of a reduction's tree.
#pragma once

#include <cstdint>

#include "kernels/reduce.h"

namespace suiro::kernels {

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

/// The index of the first of `count` floats or doubles that equals `*value`, or `count`.
std::int64_t find_first(DType dtype, const void* in, std::int64_t count, const void* value);

}  // namespace suiro::kernels
