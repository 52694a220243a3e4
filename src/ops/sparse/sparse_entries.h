// The checked indices of a sparse tensor, for kernels.
#pragma once

#include <algorithm>
#include <cstdint>

#include <span>
#include <utility>
#include <vector>

#include "ops/sparse/sparse_rows.h"

namespace suiro {

/// A vector of sizes as a shape. Throws if one is negative.
inline Shape dense_shape_of(const Tensor& sizes) {
  const std::vector<std::int64_t> dims = to_integers(sizes);
  if (std::any_of(dims.begin(), dims.end(), [](std::int64_t size) { return size < 0; })) {
    fail("{} has a negative size", sizes.to_string());
  }
  return dims;
}

inline void unravel(std::int64_t offset, const Shape& shape, std::int64_t* index) {
  for (int axis = shape.rank() - 1; axis > 0; --axis) {
    const std::int64_t size = shape[axis];
    index[axis] = offset % size;
    offset /= size;
  }
  if (shape.rank() > 0) index[0] = offset;
}

class Entries {
 public:
  using Index = std::span<const std::int64_t>;

  /// Throws unless every row of the matrix `indices` lies within `shape`.
  Entries(const Tensor& indices, Shape shape);
  Entries(const Tensor& indices, const Tensor& sizes) : Entries(indices, dense_shape_of(sizes)) {}

  std::int64_t size() const { return size_; }
  const Shape& shape() const { return shape_; }
  Index operator[](std::int64_t i) const { return {data_ + i * rank_, rank_}; }

  /// Each entry's row-major offset in `part`, whose axes are the last ones of the shape or, with
  /// `are_first`, the first ones. Along an axis of size 1 it is broadcast. Its size must not
  /// overflow.
  Tensor offsets_in(const Shape& part, bool are_first = false) const;

  /// Numbers that compare as the entries' indices do: these entries', and then `other`'s.
  std::pair<Tensor, Tensor> ranks_beside(const Entries& other) const;

  /// The entries' numbers, in row-major order.
  std::vector<std::int64_t> order() const;

 private:
  Tensor indices_;
  Shape shape_;
  Shape extent_;  ///< The least shape that holds them.

  const std::int64_t* data_;
  std::size_t rank_;
  std::int64_t size_;
};

inline std::span<const std::int64_t> integers_of(const Tensor& tensor) {
  return {tensor.data<std::int64_t>(), static_cast<std::size_t>(tensor.size())};
}

}  // namespace suiro
