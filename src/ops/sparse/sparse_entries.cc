#include "ops/sparse/sparse_entries.h"

#include <numeric>
#include <utility>

#include "kernels/sort.h"

namespace suiro {
namespace {

/// Whether an integer can number the elements of `shape`.
bool has_offsets(const Shape& shape) {
  double size = 1;
  for (const std::int64_t dim : shape.dims()) size *= static_cast<double>(dim);
  return size < 0x1p62;
}

}  // namespace

Entries::Entries(const Tensor& indices, Shape shape)
    : indices_(indices.cast(int64)),
      shape_(std::move(shape)),
      data_(std::as_const(indices_).data<std::int64_t>()),
      rank_(shape_.rank()),
      size_(indices.dim(0)) {
  require(indices.dim(1) == shape_.rank(), "indices of shape {} do not fit the dense shape {}",
          indices.shape(), shape_);
  const std::int64_t rank = shape_.rank();
  bool is_inside = true;
  for (int axis = 0; axis < rank; ++axis) {
    // A negative index is a huge unsigned one.
    std::uint64_t most = 0;
    for (std::int64_t i = 0; i < size_; ++i)
      most = std::max<std::uint64_t>(most, data_[i * rank + axis]);
    is_inside = is_inside && (size_ == 0 || most < static_cast<std::uint64_t>(shape_[axis]));
    extent_.push_back(is_inside ? static_cast<std::int64_t>(most) + 1 : 0);
  }
  if (is_inside) return;
  for (std::int64_t i = 0; i < size_; ++i) {
    const auto fits = [](std::int64_t index, std::int64_t size) {
      return index >= 0 && index < size;
    };
    if (std::ranges::equal((*this)[i], shape_.dims(), fits)) continue;
    fail("indices[{}] = {} is outside the shape {}", i, indices_.view(i * rank, {rank}).to_string(),
         shape_);
  }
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

std::pair<Tensor, Tensor> Entries::ranks_beside(const Entries& other) const {
  Shape extent = extent_;
  for (int axis = 0; axis < extent.rank(); ++axis)
    extent[axis] = std::max(extent[axis], other.extent_[axis]);
  if (has_offsets(extent)) return {offsets_in(extent), other.offsets_in(extent)};

  const auto index_of = [&](std::int64_t i) { return i < size_ ? (*this)[i] : other[i - size_]; };
  std::vector<std::int64_t> numbers(size_ + other.size_);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::sort(numbers.begin(), numbers.end(), [&](std::int64_t i, std::int64_t k) {
    return std::ranges::lexicographical_compare(index_of(i), index_of(k));
  });
  Tensor ranks(int64, {std::ssize(numbers)});
  for (std::int64_t i = 0, rank = 0; i < std::ssize(numbers); ++i) {
    if (i > 0 && !std::ranges::equal(index_of(numbers[i]), index_of(numbers[i - 1]))) ++rank;
    ranks.data<std::int64_t>()[numbers[i]] = rank;
  }
  return {ranks.view(0, {size_}), ranks.view(size_, {other.size_})};
}

std::vector<std::int64_t> Entries::order() const {
  Tensor ranks = ranks_beside(Entries(Tensor(int64, {0, shape_.rank()}), shape_)).first;
  std::vector<std::int64_t> numbers(size_);
  kernels::sort_positions({static_cast<std::uint64_t*>(ranks.raw()), numbers.size()},
                          numbers.data());
  return numbers;
}

}  // namespace suiro
