// Building matmul and tensordot, with the same nodes as TensorFlow.
#include <algorithm>
#include <numeric>

#include "core/elements.h"
#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/linalg.h"
#include "suiro/math.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using std::int64_t;
using Integers = std::vector<int64_t>;

Integers joined(Integers first, const Integers& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Shape sizes_along(const Shape& shape, const Integers& axes) {
  Shape sizes;
  for (const int64_t axis : axes) sizes.push_back(shape[static_cast<int>(axis)]);
  return sizes;
}

/// An operand of tensordot as a matrix, with the summed axes on one side and the rest on the other.
struct Flattened {
  Output matrix;
  Input free_sizes;
  Shape free_shape = Shape::unknown();
  Shape summed_shape = Shape::unknown();
};

struct AxisSplit {
  Integers summed;
  Integers free;
};

AxisSplit split_axes(const Shape& shape, const Tensor& axes) {
  AxisSplit split = {to_integers(axes), Integers(shape.rank())};
  std::iota(split.free.begin(), split.free.end(), 0);
  for (int64_t& axis : split.summed) {
    if (axis < 0) axis += shape.rank();
    if (std::erase(split.free, axis) == 0) {
      fail(Code::kBadValue, "cannot sum over axes {} of a tensor of shape {}", axes.to_string(),
           shape);
    }
  }
  return split;
}

Flattened flatten(Output x, const Input& axes, bool summed_first) {
  Flattened result;
  Output summed;
  Output free;
  Output sizes;
  if (x.shape().has_rank() && axes.is_literal()) {
    const Tensor listed = axes.static_value();
    if (listed.size() > 0 && !is_integer(listed.dtype())) {
      fail(Code::kBadType, "the axes must be integers, not {}", listed.to_string());
    }
    const AxisSplit split = split_axes(x.shape(), listed.cast(int64));
    result.summed_shape = sizes_along(x.shape(), split.summed);
    result.free_shape = sizes_along(x.shape(), split.free);
    if (x.shape().is_known()) {
      const int64_t depth = result.summed_shape.size();
      const int64_t rest = result.free_shape.size();
      const Output moved = transpose(
          x, summed_first ? joined(split.summed, split.free) : joined(split.free, split.summed));
      result.matrix = reshape(moved, summed_first ? Integers{depth, rest} : Integers{rest, depth});
      result.free_sizes = result.free_shape;
      return result;
    }
    summed = convert(split.summed, int32, "axes");
    free = convert(split.free, int32, "free");
    sizes = shape(x);
  } else {
    sizes = shape(x);
    const Output count = rank(x);
    summed = convert(axes, int32, "axes");
    const Output from_start = summed >= 0;
    summed = where(from_start, summed, summed + count);
    free = call("ListDiff", {range(count), summed});
  }
  const Output free_sizes = gather(sizes, free);
  const Output summed_sizes = gather(sizes, summed);
  const Output rest = reduce_prod(free_sizes);
  const Output depth = reduce_prod(summed_sizes);
  const Output order = summed_first ? concat({summed, free}, 0) : concat({free, summed}, 0);
  const Output matrix_shape = summed_first ? stack({depth, rest}) : stack({rest, depth});
  result.matrix = reshape(transpose(x, order), matrix_shape);
  result.free_sizes = free_sizes;
  return result;
}

Output contract(Output a, Output b, const Input& a_axes, const Input& b_axes, const Name& name) {
  const Flattened left = flatten(a, a_axes, false);
  const Flattened right = flatten(b, b_axes, true);
  if (!left.summed_shape.is_compatible_with(right.summed_shape)) {
    fail(Code::kBadValue, "cannot sum axes of sizes {} in {} against axes of sizes {} in {}",
         left.summed_shape, a.shape(), right.summed_shape, b.shape());
  }
  const Output product = matmul(left.matrix, right.matrix);
  const Shape static_shape = left.free_shape.concat(right.free_shape);
  if (left.free_sizes.is_literal() && right.free_sizes.is_literal())
    return reshape(product, static_shape, name);
  const Output first = convert(left.free_sizes, int32);
  const Output second = convert(right.free_sizes, int32);
  const Output result = reshape(product, concat({first, second}, 0), name);
  result.set_shape(static_shape);
  return result;
}

}  // namespace

Output matmul(const Input& a, const Input& b, const MatMulOptions& options, const Name& name) {
  const OpScope scope(name, "MatMul", {a, b});
  if ((options.transpose_a && options.adjoint_a) || (options.transpose_b && options.adjoint_b)) {
    fail(Code::kBadValue, "an operand of matmul can be transposed or adjoint, but not both");
  }
  Output left = a.is_untyped() && b ? convert_preferring(a, b.dtype(), "a") : convert(a, {}, "a");
  Output right = b.is_untyped() ? convert_preferring(b, left.dtype(), "b") : convert(b, {}, "b");
  const auto may_be_stack = [](Output x) { return !x.shape().has_rank() || x.shape().rank() > 2; };
  const bool batched = may_be_stack(left) || may_be_stack(right);
  // The batched op offers only adjoints, and the other only transposes.
  if (batched ? options.transpose_a : options.adjoint_a) left = conj(left);
  if (batched ? options.transpose_b : options.adjoint_b) right = conj(right);
  return call(batched ? "BatchMatMulV2" : "MatMul", {left, right},
              {{batched ? "adj_x" : "transpose_a", options.transpose_a || options.adjoint_a},
               {batched ? "adj_y" : "transpose_b", options.transpose_b || options.adjoint_b}},
              scope.name());
}

Output tensordot(const Input& a, const Input& b, int count, const Name& name) {
  const OpScope scope(name, "Tensordot", {a, b});
  const Output left = convert(a, {}, "a");
  const Output right = convert(b, {}, "b");
  const Shape& static_shape = left.shape();
  if (count < 0 || (static_shape.has_rank() && count > static_shape.rank())) {
    fail(Code::kBadValue, "cannot sum over {} axes of a tensor of shape {}", count, static_shape);
  }
  if (!static_shape.has_rank()) {
    const Output all = rank(left);
    const Output last = range(all - count, all, 1, int32);
    return contract(left, right, last, range(count, {}, 1, int32), scope.name());
  }
  Integers last(count);
  Integers first(count);
  std::iota(last.begin(), last.end(), static_shape.rank() - count);
  std::iota(first.begin(), first.end(), 0);
  return contract(left, right, last, first, scope.name());
}

Output tensordot(const Input& a, const Input& b, const Input& a_axes, const Input& b_axes,
                 const Name& name) {
  const OpScope scope(name, "Tensordot", {a, b, a_axes, b_axes});
  if (!a_axes.shape().is_compatible_with(b_axes.shape())) {
    fail(Code::kBadValue,
         "tensordot needs as many axes of each operand, but their lists have shapes {} and {}",
         a_axes.shape(), b_axes.shape());
  }
  const Output left = convert(a, {}, "a");
  return contract(left, convert(b, {}, "b"), a_axes, b_axes, scope.name());
}

}  // namespace suiro
