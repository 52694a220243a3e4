// Building a Computation as one would compute with arrays. Operands broadcast as NumPy's do.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/fusion/computation.h"
#include "kernels/elementwise.h"
#include "suiro/tensor.h"

namespace suiro::device {

using kernels::Elementwise;

/// A node of a computation, under a shape.
struct Array {
  const Node& node() const { return (*owner)[id]; }
  DType dtype() const { return node().dtype; }
  std::int64_t size() const { return node().size; }
  int rank() const { return shape.rank(); }
  std::int64_t dim(int axis) const { return shape.dim(axis); }
  /// The same elements, under a shape of the same size.
  Array as(Shape other) const;
  Array flat() const { return as({size()}); }

  Computation* owner = nullptr;
  NodeId id = kNone;
  Shape shape;
};

/// An Array, or a number that becomes a literal of the other operand's type.
class Operand {
 public:
  Operand(Array array) : array_(std::move(array)) {}
  template <class T>
  requires std::is_arithmetic_v<T> Operand(T number) : number_(Tensor::scalar(number)) {}

  Array beside(const Operand& other) const;

 private:
  Array array_;
  Tensor number_;
};

/// Whether kernels can hold elements of this type. They compute in kernels::computing_dtype().
bool is_supported(DType dtype);
/// The type of positions in an array of this size.
DType position_dtype(std::int64_t size);

Array load(Computation& owner, BufferId buffer, DType dtype, const Shape& shape);
/// `value` has one element.
Array literal(Computation& owner, const Tensor& value);
Array scalar(Computation& owner, const Tensor& value);
Array full(const Array& like, double value);
/// The positions along one axis of `shape`, shaped to broadcast against it.
Array coordinate(Computation& owner, const Shape& shape, int axis, DType dtype = int32);

Array view(const Array& x, const Layout& layout, const Shape& shape);
Array broadcast(const Array& x, const Shape& shape);
Array permute(const Array& x, std::span<const int> order);
inline Array permute(const Array& x, std::initializer_list<int> order) {
  return permute(x, std::span(order.begin(), order.size()));
}
/// `count` places along an axis, `step` apart.
Array slice(const Array& x, int axis, std::int64_t first, std::int64_t count,
            std::int64_t step = 1);
/// The reverse of view(): an array of `shape` with x at `layout`, and `otherwise` elsewhere.
Array embed(const Array& x, Layout layout, const Shape& shape, const Operand& otherwise);
/// The layout of a block whose corner is at `corner` in an array of shape `whole`.
Layout block_layout(const Shape& whole, const Shape& block, std::span<const std::int64_t> corner);
/// Each part is seen as `rows` rows, and those are laid side by side.
Array join(std::span<const Array> parts, std::int64_t rows, const Shape& shape);

/// The elements of x at `positions`, which must be in range.
Array gather(const Array& x, const Array& positions);
/// The same, but a negative position gives `otherwise`.
Array gather(const Array& x, const Array& positions, const Operand& otherwise);

Array map(std::string_view expression, DType dtype, std::span<const Array> operands,
          bool is_light = false);
inline Array map(std::string_view expression, DType dtype, std::initializer_list<Array> operands,
                 bool is_light = false) {
  return map(expression, dtype, std::span(operands.begin(), operands.size()), is_light);
}
Array apply(Elementwise function, const Array& x);
Array apply(Elementwise function, const Operand& x, const Operand& y);
Array convert(const Array& x, DType dtype);
Array choose(const Array& condition, const Operand& x, const Operand& y);

/// Folds with kAdd, kMul, kMaximum or kMinimum. The result has the shape [outer, 1, inner].
Array reduce(Elementwise fold, const Array& x, Domain domain);
/// Along one axis, which stays with size 1.
Array reduce(Elementwise fold, const Array& x, int axis);
/// Down to `shape`, which has x's rank and broadcasts to its shape.
Array reduce_to(Elementwise fold, Array x, const Shape& shape);
/// The result of folding no elements.
Tensor fold_identity(Elementwise fold, DType dtype);
Domain domain_along(const Shape& shape, int axis);

/// See NodeKind::kScatter. With no `fold`, rows are replaced.
Array scatter(const Array& base, const Array& rows, const Array& updates,
              std::optional<Elementwise> fold, BufferId variable = kNone);
void store(const Array& x, BufferId buffer);

inline Array operator+(const Operand& x, const Operand& y) {
  return apply(Elementwise::kAdd, x, y);
}
inline Array operator-(const Operand& x, const Operand& y) {
  return apply(Elementwise::kSub, x, y);
}
inline Array operator*(const Operand& x, const Operand& y) {
  return apply(Elementwise::kMul, x, y);
}
inline Array operator/(const Operand& x, const Operand& y) {
  return apply(Elementwise::kDiv, x, y);
}
inline Array operator%(const Operand& x, const Operand& y) {
  return apply(Elementwise::kMod, x, y);
}
inline Array operator<(const Operand& x, const Operand& y) {
  return apply(Elementwise::kLess, x, y);
}
inline Array operator<=(const Operand& x, const Operand& y) {
  return apply(Elementwise::kLessEqual, x, y);
}
inline Array operator>(const Operand& x, const Operand& y) { return y < x; }
inline Array operator>=(const Operand& x, const Operand& y) { return y <= x; }
inline Array operator&(const Array& x, const Array& y) {
  return apply(Elementwise::kLogicalAnd, x, y);
}
inline Array operator|(const Array& x, const Array& y) {
  return apply(Elementwise::kLogicalOr, x, y);
}
inline Array operator-(const Array& x) { return apply(Elementwise::kNeg, x); }
inline Array operator!(const Array& x) { return apply(Elementwise::kLogicalNot, x); }
inline Array equals(const Operand& x, const Operand& y) { return apply(Elementwise::kEqual, x, y); }
inline Array greatest(const Operand& x, const Operand& y) {
  return apply(Elementwise::kMaximum, x, y);
}
inline Array least(const Operand& x, const Operand& y) {
  return apply(Elementwise::kMinimum, x, y);
}
inline Array root(const Array& x) { return apply(Elementwise::kSqrt, x); }

}  // namespace suiro::device
