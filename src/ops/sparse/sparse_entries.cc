#include "ops/sparse/sparse_entries.h"

#include <numeric>
#include <utility>

#include "kernels/sort.h"

namespace suiro {

Entries::Entries(const Tensor& indices, Shape shape)
    : indices_(indices.cast(int64)),
      shape_(std::move(shape)),
      data_(std::as_const(indices_).data<std::int64_t>()),
      rank_(shape_.rank()),
      size_(indices.dim(0)) {
  require(indices.dim(1) == shape_.rank(), "indices of shape {} do not fit the dense shape {}",
          indices.shape(), shape_);
  std::int64_t outside = size_;
  for (int axis = 0; axis < shape_.rank(); ++axis) {
    const auto limit = static_cast<std::uint64_t>(shape_[axis]);
    std::int64_t i = 0;
    for (const std::int64_t* index = data_ + axis;
         i < outside && static_cast<std::uint64_t>(index[i * rank_]) < limit;)
      ++i;
    outside = i;
  }
  if (outside == size_) return;
  fail("indices[{}] = {} is outside the shape {}", outside,
       indices_.view(outside * shape_.rank(), {shape_.rank()}).to_string(), shape_);
}

Tensor Entries::offsets_in(const Shape& part, bool are_first) const {
  Tensor result = Tensor::zeros(int64, {size_});
  auto* offsets = result.data<std::int64_t>();
  const std::int64_t count = size_;
  const std::int64_t rank = shape_.rank();
  for (int axis = 0; axis < part.rank(); ++axis) {
    const std::int64_t size = part[axis];
    if (size == 1) continue;
    const std::int64_t at = are_first ? axis : axis + rank - part.rank();
    for (std::int64_t i = 0; i < count; ++i) offsets[i] = offsets[i] * size + data_[i * rank + at];
  }
  return result;
}

std::vector<std::int64_t> Entries::order() const {
  std::vector<std::int64_t> numbers(size_);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto precedes = [&](std::int64_t i, std::int64_t j) { return compare(i, *this, j) < 0; };
  if (std::is_sorted(numbers.begin(), numbers.end(), precedes)) return numbers;
  double dense_size = 1;
  for (const std::int64_t size : shape_.dims()) dense_size *= static_cast<double>(size);
  if (dense_size >= 0x1p62) {
    std::stable_sort(numbers.begin(), numbers.end(), precedes);
    return numbers;
  }
  Tensor offsets = offsets_in(shape_);
  kernels::sort_positions({static_cast<std::uint64_t*>(offsets.raw()), numbers.size()},
                          numbers.data());
  return numbers;
}

}  // namespace suiro
