// Comparisons, boolean algebra, and choosing by a condition.
#include "core/parallel.h"
#include "kernels/select.h"
#include "kernels/strided_copy.h"
#include "ops/math/elementwise.h"
#include "ops/math/selection.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

/// The condition is a scalar, has one element for each row, or has the operands' shape.
void select_shape(ShapeContext& c) {
  const Shape& condition = c.input(0);
  require(
      c.input(1).is_compatible_with(c.input(2)),
      "cannot choose between the shapes {} and {}; they must be equal, as they do not broadcast",
      c.input(1), c.input(2));
  Shape shape = merge_shapes(c.input(1), c.input(2));
  if (condition.rank() > 0 && (shape.has_rank() || condition.rank() > 1)) {
    const bool is_by_row = condition.rank() == 1 && shape.rank() > 1;
    require(
        is_by_row ? dims_compatible(condition[0], shape[0]) : condition.is_compatible_with(shape),
        "a condition of shape {} does not fit values of shape {}; it must have their shape, or "
        "one element for each row",
        condition, shape);
    if (!is_by_row) shape = merge_shapes(condition, shape);
  }
  c.set_output(std::move(shape));
}

/// Each element of `conditions` decides an equal share of `out`.
void choose(const Tensor& conditions, const Tensor& x, const Tensor& y, Tensor& out) {
  const bool* condition = conditions.data<bool>();
  const std::int64_t count = conditions.size();
  const std::int64_t row = out.size() / count;
  if (row > 1 || !is_plain(out.dtype())) {
    parallel_for(count, 5 + 0.1 * static_cast<double>(row),
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t i = begin; i < end; ++i) {
                     const Tensor& chosen = condition[i] ? x : y;
                     if (chosen.raw() != out.raw())
                       copy_elements(chosen, i * row, out, i * row, row);
                   }
                 });
    return;
  }
  const std::size_t size = size_of(out.dtype());
  parallel_for(count, 0.15, [&](std::int64_t begin, std::int64_t end) {
    kernels::select(condition + begin, static_cast<const char*>(x.raw()) + begin * size,
                    static_cast<const char*>(y.raw()) + begin * size,
                    static_cast<char*>(out.raw()) + begin * size, end - begin, size);
  });
}

void select_kernel(KernelContext& c) {
  if (c.input(0).size() == 1) return c.set_output(0, c.input(c.input(0).item<bool>() ? 1 : 2));
  choose(c.input(0), c.input(1), c.input(2), c.allocate_reusing(0, {1, 2}));
}

/// `x` with as many elements as `shape`, which it broadcasts to.
Tensor stretched(const Tensor& x, const Shape& shape) {
  if (x.size() == shape.size()) return x;
  Tensor out(x.dtype(), shape);
  kernels::StridedCopy copy;
  std::int64_t from_stride = 1;
  std::int64_t to_stride = 1;
  for (int axis = -1; axis >= -shape.rank(); --axis) {
    const std::int64_t size = axis >= -x.rank() ? x.dim(axis) : 1;
    copy.wrap(shape.dim(axis), size == 1 ? 0 : from_stride, to_stride);
    from_stride *= size;
    to_stride *= shape.dim(axis);
  }
  if (is_plain(x.dtype())) {
    copy.run(x.raw(), out.raw(), size_of(x.dtype()));
  } else {
    copy.for_each([&](std::int64_t from, std::int64_t to) { copy_elements(x, from, out, to, 1); });
  }
  return out;
}

void broadcasting_select_kernel(KernelContext& c) {
  const Shape& shape = c.output_shape();
  Tensor& out = c.allocate_reusing(0, {1, 2});
  choose(stretched(c.input(0), shape), stretched(c.input(1), shape), stretched(c.input(2), shape),
         out);
}

void broadcasting_select_gradient(GradientContext& g) {
  const auto set = [&](int i, const Input& if_true, const Input& if_false) {
    const Output full = call("SelectV2", {g.input(0), if_true, if_false});
    g.set(i, unbroadcast(full, g.input(i), g.output()));
  };
  if (g.needs(1)) set(1, g.grad(), 0);
  if (g.needs(2)) set(2, 0, g.grad());
}

void select_gradient(GradientContext& g) {
  const Output none = zeros_like(g.grad());
  if (g.needs(1)) g.set(1, call("Select", {g.input(0), g.grad(), none}));
  if (g.needs(2)) g.set(2, call("Select", {g.input(0), none, g.grad()}));
}

}  // namespace

void register_logic_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view signature,
                       kernels::Elementwise function, std::string_view name) {
    add_elementwise(ops, type, signature, function).no_gradient().exported(name);
  };
  constexpr std::string_view kEquality = "(x: T, y: T; T: number|bool|string) -> z: bool";
  add("Equal", kEquality, kEqual, "equal");
  add("NotEqual", kEquality, kNotEqual, "not_equal");

  constexpr std::string_view kOrdering = "(x: T, y: T; T: real) -> z: bool";
  add("Less", kOrdering, kLess, "less");
  add("LessEqual", kOrdering, kLessEqual, "less_equal");
  add("Greater", kOrdering, kGreater, "greater");
  add("GreaterEqual", kOrdering, kGreaterEqual, "greater_equal");

  constexpr std::string_view kClassifying = "(x: T; T: floating) -> y: bool";
  add("IsNan", kClassifying, kIsNan, "is_nan");
  add("IsInf", kClassifying, kIsInf, "is_inf");
  add("IsFinite", kClassifying, kIsFinite, "is_finite");

  add("LogicalAnd", "(x: bool, y: bool) -> z: bool", kLogicalAnd, "logical_and");
  add("LogicalOr", "(x: bool, y: bool) -> z: bool", kLogicalOr, "logical_or");
  add("LogicalNot", "(x: bool) -> y: bool", kLogicalNot, "logical_not");

  ops.add("Select(condition: bool, t: T, e: T; T: type) -> output: T")
      .shape(select_shape)
      .kernel(select_kernel)
      .with_trait(SelectsElements{})
      .gradient(select_gradient);
  ops.add("SelectV2(condition: bool, t: T, e: T; T: type) -> output: T")
      .shape(broadcast_shape)
      .kernel(broadcasting_select_kernel)
      .with_trait(SelectsElements{.broadcasts = true})
      .gradient(broadcasting_select_gradient);
}

}  // namespace suiro
