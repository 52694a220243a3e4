// What ops that take or give a sparse tensor share. One is three tensors in a row: the indices of
// its entries, their values, and the dense shape.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "ops/op.h"

namespace suiro {

struct SparseSizes {
  std::int64_t entries;
  std::int64_t rank;
};

/// Checks that inputs `first` to `first + 2` can form a sparse tensor.
inline SparseSizes sparse_sizes(const ShapeContext& c, int first = 0) {
  const Shape indices = with_rank(c.input(first), 2, "the indices");
  const Shape values = with_rank(c.input(first + 1), 1, "the values");
  const Shape dense = with_rank(c.input(first + 2), 1, "the dense shape");
  require(dims_compatible(indices[0], values[0]) && dims_compatible(indices[1], dense[0]),
          "indices of shape {} do not fit values of shape {} and a dense shape of shape {}",
          indices, values, dense);
  return {known_dim(indices[0], values[0]), known_dim(indices[1], dense[0])};
}

/// Outputs 0 to 2 are a sparse tensor.
inline void set_sparse_shapes(ShapeContext& c, std::int64_t rank, std::int64_t entries = kUnknown) {
  c.set_output(0, {entries, rank});
  c.set_output(1, {entries});
  c.set_output(2, {rank});
}

/// Makes outputs 0 to 2 a sparse matrix whose row `i` starts with the next `lengths[i]` values.
inline void set_sparse_rows(KernelContext& c, const Tensor& values,
                            std::span<const std::int64_t> lengths) {
  auto* index = c.allocate(0, {values.size(), 2}).data<std::int64_t>();
  std::int64_t widest = 0;
  for (std::int64_t row = 0; row < std::ssize(lengths); ++row) {
    widest = std::max(widest, lengths[row]);
    for (std::int64_t column = 0; column < lengths[row]; ++column) {
      *index++ = row;
      *index++ = column;
    }
  }
  c.set_output(1, values);
  c.set_output(2, Tensor::of<std::int64_t>({std::ssize(lengths), widest}));
}

/// The element of `part` that lies at `offset` once `part` is broadcast to `whole`.
inline std::int64_t broadcast_offset(std::int64_t offset, const Shape& whole, const Tensor& part) {
  std::int64_t found = 0;
  std::int64_t stride = 1;
  for (int axis = -1; axis >= -part.rank(); --axis) {
    if (part.dim(axis) > 1) found += offset % whole.dim(axis) * stride;
    offset /= whole.dim(axis);
    stride *= part.dim(axis);
  }
  return found;
}

}  // namespace suiro
