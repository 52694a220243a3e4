// The checked indices of a sparse tensor, for kernels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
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

/// The row-major offset in `shape` of as much of `index` as it has axes.
inline std::int64_t ravel(std::span<const std::int64_t> index, const Shape& shape) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) offset = offset * shape[axis] + index[axis];
  return offset;
}

inline void unravel(std::int64_t offset, const Shape& shape, std::int64_t* index) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    index[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
}

class Entries {
 public:
  /// Throws unless every row of the matrix `indices` lies within `shape`.
  Entries(const Tensor& indices, Shape shape)
      : indices_(indices.cast(int64)), shape_(std::move(shape)), size_(indices.dim(0)) {
    require(indices.dim(1) == shape_.rank(), "indices of shape {} do not fit the dense shape {}",
            indices.shape(), shape_);
    const int rank = shape_.rank();
    const auto* index = indices_.data<std::int64_t>();
    for (std::int64_t i = 0; i < size_; ++i) {
      for (int axis = 0; axis < rank; ++axis, ++index) {
        if (*index >= 0 && *index < shape_[axis]) continue;
        fail("indices[{}] = {} is outside the shape {}", i,
             indices_.view(i * rank, {rank}).to_string(), shape_);
      }
    }
  }
  Entries(const Tensor& indices, const Tensor& sizes) : Entries(indices, dense_shape_of(sizes)) {}

  std::int64_t size() const { return size_; }
  const Shape& shape() const { return shape_; }
  std::span<const std::int64_t> operator[](std::int64_t i) const {
    const std::size_t rank = shape_.rank();
    return {indices_.data<std::int64_t>() + i * rank, rank};
  }
  /// Meaningful only if the dense size does not overflow.
  std::int64_t offset(std::int64_t i) const { return ravel((*this)[i], shape_); }

  bool precedes(std::int64_t i, const Entries& other, std::int64_t j) const {
    const auto a = (*this)[i];
    const auto b = other[j];
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
  }
  bool precedes(std::int64_t i, std::int64_t j) const { return precedes(i, *this, j); }

  /// The entries' numbers, in row-major order.
  std::vector<std::int64_t> order() const {
    std::vector<std::int64_t> numbers(size_);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::stable_sort(numbers.begin(), numbers.end(),
                     [&](auto i, auto j) { return precedes(i, j); });
    return numbers;
  }

 private:
  Tensor indices_;
  Shape shape_;
  std::int64_t size_;
};

}  // namespace suiro
