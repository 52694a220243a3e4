#include "core/shape_math.h"

#include "core/fail.h"

namespace suiro {

std::int64_t add_dims(std::int64_t a, std::int64_t b) {
  if (a == kUnknown || b == kUnknown) return kUnknown;
  std::int64_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), "a size of {} + {} is too large", a, b);
  return sum;
}

std::int64_t multiply_dims(std::int64_t a, std::int64_t b) {
  if (a == kUnknown || b == kUnknown) return kUnknown;
  std::int64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), "a size of {} * {} is too large", a, b);
  return product;
}

Shape merge_shapes(const Shape& a, const Shape& b) {
  require(a.is_compatible_with(b), "the shapes {} and {} must be equal", a, b);
  if (!a.has_rank()) return b;
  Shape merged = a;
  for (int axis = 0; axis < b.rank(); ++axis) merged[axis] = known_dim(a[axis], b[axis]);
  return merged;
}

Shape common_shape(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::unknown();
  Shape common = a;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) common[axis] = kUnknown;
  }
  return common;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::unknown();
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Shape result = a.rank() < b.rank() ? b : a;
  const int skipped = result.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    std::int64_t& size = result[skipped + axis];
    const std::int64_t other = shorter[axis];
    if (other == 1) continue;
    require(size == 1 || dims_compatible(size, other),
            "cannot broadcast {} with {}; counted from the end, sizes must be equal or 1", a, b);
    size = size == 1 ? other : known_dim(size, other);
  }
  return result;
}

Shape with_rank(const Shape& shape, int rank, std::string_view what) {
  if (!shape.has_rank()) return Shape::unknown(rank);
  require(shape.rank() == rank, "{} must have rank {}, but has shape {}", what, rank, shape);
  return shape;
}

void require_min_rank(const Shape& shape, int rank, std::string_view what) {
  require(!shape.has_rank() || shape.rank() >= rank,
          "{} must have at least rank {}, but has shape {}", what, rank, shape);
}

int normalize_axis(std::int64_t axis, int rank) {
  require(-rank <= axis && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace suiro
