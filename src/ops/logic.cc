// Comparisons, boolean algebra, and choosing by a condition.
#include "core/parallel.h"
#include "kernels/select.h"
#include "ops/elementwise.h"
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

void select_kernel(KernelContext& c) {
  const bool* condition = c.input(0).data<bool>();
  const std::int64_t count = c.input(0).size();
  if (count == 1) return c.set_output(0, c.input(*condition ? 1 : 2));
  const Tensor& x = c.input(1);
  const Tensor& y = c.input(2);
  Tensor& out = c.allocate_reusing(0, {1, 2});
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
      .gradient(select_gradient);
}

}  // namespace suiro
