#include "suiro/shape.h"

#include <algorithm>

#include "core/fail.h"
#include "core/shape_math.h"

namespace suiro {

Shape::Shape(std::span<const std::int64_t> dims) : rank_(static_cast<int>(dims.size())) {
  if (rank_ > kInline) {
    spilled_.assign(dims.begin(), dims.end());
  } else {
    for (int axis = 0; axis < rank_; ++axis) inline_[axis] = dims[axis];
  }
}

Shape Shape::unknown() {
  Shape shape;
  shape.rank_ = -1;
  return shape;
}

Shape Shape::unknown(int rank) {
  if (rank < 0) return unknown();
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(kUnknown);
  return shape;
}

bool Shape::is_known() const {
  return has_rank() && std::all_of(begin(), end(), [](std::int64_t size) { return size >= 0; });
}

std::int64_t Shape::size() const {
  if (!is_known()) return kUnknown;
  // Zeros are set aside so that no product of some of the dimensions can overflow either.
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t size : *this) {
    empty |= size == 0;
    if (size != 0 && __builtin_mul_overflow(product, size, &product)) {
      fail("the shape {} has too many elements", *this);
    }
  }
  return empty ? 0 : product;
}

std::int64_t Shape::dim(int axis) const {
  return has_rank() ? (*this)[normalize_axis(axis, rank_)] : kUnknown;
}

void Shape::push_back(std::int64_t size) {
  if (!has_rank()) return;
  if (rank_ < kInline) {
    inline_[rank_] = size;
  } else {
    if (rank_ == kInline) spilled_.assign(inline_, inline_ + kInline);
    spilled_.push_back(size);
  }
  ++rank_;
}

Shape Shape::slice(int first, int last) const {
  if (!has_rank()) return unknown();
  require(0 <= first && first <= last && last <= rank_, "the shape {} has no dimensions {} to {}",
          *this, first, last);
  return Shape(dims().subspan(first, last - first));
}

Shape Shape::concat(const Shape& other) const {
  if (!other.has_rank()) return unknown();
  Shape joined = *this;
  for (const std::int64_t size : other) joined.push_back(size);
  return joined;
}

bool Shape::is_compatible_with(const Shape& other) const {
  if (!has_rank() || !other.has_rank()) return true;
  return std::equal(begin(), end(), other.begin(), other.end(), dims_compatible);
}

std::string Shape::to_string() const {
  if (!has_rank()) return "<unknown>";
  std::string text = "[";
  for (const std::int64_t size : *this) {
    if (text.size() > 1) text += ',';
    text += size == kUnknown ? "?" : std::to_string(size);
  }
  return text + "]";
}

}  // namespace suiro
