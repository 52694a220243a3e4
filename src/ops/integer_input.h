// Reading small integer inputs, such as axes and sizes, in shape rules and kernels alike.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/memory.h"
#include "graph/shape_context.h"

namespace suiro {

/// A fixed number of uninitialised integers, on the stack if they are few.
class IntegerArray {
 public:
  explicit IntegerArray(std::int64_t size) : size_(size) {
    if (size > kInline) block_ = allocate_block(checked_product(size, sizeof(std::int64_t)));
    data_ = size > kInline ? static_cast<std::int64_t*>(block_.data) : inline_;
  }
  IntegerArray(const IntegerArray&) = delete;
  IntegerArray& operator=(const IntegerArray&) = delete;
  ~IntegerArray() {
    if (size_ > kInline) free_block(block_);
  }

  std::int64_t size() const { return size_; }
  std::int64_t& operator[](std::int64_t i) const { return data_[i]; }
  std::int64_t* begin() const { return data_; }
  std::int64_t* end() const { return data_ + size_; }
  std::span<const std::int64_t> span() const { return {data_, static_cast<std::size_t>(size_)}; }

 private:
  static constexpr int kInline = 32;

  std::int64_t size_;
  std::int64_t* data_;
  Block block_;
  std::int64_t inline_[kInline];
};

/// The elements of an int32 or int64 input, as far as they are known. While running, all are.
class IntegerInput {
 public:
  IntegerInput(const Tensor& value) : value_(&value), size_(value.size()) {}
  /// Throws unless input `i`, which `what` names, can have rank `rank`.
  IntegerInput(const ShapeContext& c, int i, std::string_view what, int rank = 1);

  /// The number of elements, or kUnknown.
  std::int64_t size() const { return size_; }
  /// Any `i` may be asked for while the size is unknown.
  std::optional<std::int64_t> operator[](std::int64_t i) const {
    if (value_ == nullptr) return partial_.empty() ? std::nullopt : partial_[i];
    if (value_->dtype() == int32) return static_cast<const std::int32_t*>(value_->raw())[i];
    return value_->data<std::int64_t>()[i];
  }
  /// "[1,?,3]"
  std::string to_string() const;

 private:
  const Tensor* value_ = nullptr;
  std::int64_t size_ = kUnknown;
  std::vector<std::optional<std::int64_t>> partial_;
};

/// The rank of a tensor whose shape is `shape` and for which `entries` has one entry an axis; -1 if
/// neither tells. Throws if they disagree.
int rank_matching(const Shape& shape, std::int64_t entries, std::string_view what);

/// The size along `axis`, which is in range if the rank is known.
inline std::int64_t dim_or_unknown(const Shape& shape, int axis) {
  return shape.has_rank() ? shape[axis] : kUnknown;
}

/// The number of elements in the axes [first, last) of a tensor's shape.
inline std::int64_t size_between(const Shape& shape, int first, int last) {
  std::int64_t size = 1;
  for (int axis = first; axis < last; ++axis) size = checked_product(size, shape[axis]);
  return size;
}
inline std::int64_t size_from(const Shape& shape, int first) {
  return size_between(shape, first, shape.rank());
}

}  // namespace suiro
