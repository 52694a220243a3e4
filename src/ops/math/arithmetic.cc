// Elementwise arithmetic on two or more operands.
#include <algorithm>

#include "core/parallel.h"
#include "kernels/broadcast.h"
#include "ops/math/elementwise.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "ops/plain_traits.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

/// Sets the gradient of operand `i` from `full`, which has the result's shape.
void set_unbroadcast(GradientContext& g, int i, Output full) {
  g.set(i, unbroadcast(full, g.input(i), g.input(1 - i)));
}

void set_negated(GradientContext& g, int i, Output full) {
  g.set(i, -unbroadcast(full, g.input(i), g.input(1 - i)));
}

void add_gradient(GradientContext& g) {
  for (const int i : {0, 1}) {
    if (g.needs(i)) set_unbroadcast(g, i, g.grad());
  }
}

void sub_gradient(GradientContext& g) {
  if (g.needs(0)) set_unbroadcast(g, 0, g.grad());
  if (g.needs(1)) set_negated(g, 1, g.grad());
}

void mul_gradient(GradientContext& g) {
  for (const int i : {0, 1}) {
    if (g.needs(i)) set_unbroadcast(g, i, g.grad() * conj(g.input(1 - i)));
  }
}

/// For Div, RealDiv and DivNoNan, each of which divides its gradient in its own way.
void div_gradient(GradientContext& g) {
  const Output quotient = call(g.op().type(), {g.grad(), conj(g.input(1))});
  if (g.needs(0)) set_unbroadcast(g, 0, quotient);
  if (g.needs(1)) set_negated(g, 1, quotient * conj(g.output()));
}

void floor_mod_gradient(GradientContext& g) {
  if (g.needs(0)) set_unbroadcast(g, 0, g.grad());
  if (g.needs(1)) set_negated(g, 1, g.grad() * call("FloorDiv", {g.input(0), g.input(1)}));
}

void mul_no_nan_gradient(GradientContext& g) {
  if (g.needs(0)) set_unbroadcast(g, 0, call("MulNoNan", {g.grad(), conj(g.input(1))}));
  if (g.needs(1)) set_unbroadcast(g, 1, call("MulNoNan", {conj(g.input(0)), g.grad()}));
}

void pow_gradient(GradientContext& g) {
  const Output x = conj(g.input(0));
  if (g.needs(0)) {
    const Output y = conj(g.input(1));
    set_unbroadcast(g, 0, g.grad() * y * call("Pow", {x, y - 1}));
  }
  if (g.needs(1)) {
    // Where the base has no logarithm, the gradient is zero rather than NaN.
    const Output has_log = call(is_complex(x.dtype()) ? "NotEqual" : "Greater", {x, 0});
    const Output log = call("Log", {call("Select", {has_log, x, ones_like(x)})});
    set_unbroadcast(g, 1, g.grad() * conj(g.output()) * log);
  }
}

/// A tie goes to the first operand.
void route_gradient(GradientContext& g, Output chose_first) {
  const Output none = zeros_like(g.grad());
  if (g.needs(0)) set_unbroadcast(g, 0, call("Select", {chose_first, g.grad(), none}));
  if (g.needs(1)) set_unbroadcast(g, 1, call("Select", {chose_first, none, g.grad()}));
}

void squared_difference_gradient(GradientContext& g) {
  const Output full = 2 * g.grad() * (g.input(0) - g.input(1));
  if (g.needs(0)) set_unbroadcast(g, 0, full);
  if (g.needs(1)) set_negated(g, 1, full);
}

void atan2_gradient(GradientContext& g) {
  const Output scaled = g.grad() / (call("Square", {g.input(0)}) + call("Square", {g.input(1)}));
  if (g.needs(0)) set_unbroadcast(g, 0, scaled * g.input(1));
  if (g.needs(1)) set_negated(g, 1, scaled * g.input(0));
}

/// For Xlogy and Xdivy, which are linear in x where it is not zero.
void set_gradient_of_factor(GradientContext& g) {
  if (!g.needs(0)) return;
  const Output is_nonzero = cast(call("NotEqual", {g.input(0), 0}), g.input(0).dtype());
  set_unbroadcast(g, 0, g.grad() * conj(call(g.op().type(), {is_nonzero, g.input(1)})));
}

void xlogy_gradient(GradientContext& g) {
  set_gradient_of_factor(g);
  if (g.needs(1)) set_unbroadcast(g, 1, g.grad() * conj(call("Xdivy", {g.input(0), g.input(1)})));
}

void xdivy_gradient(GradientContext& g) {
  set_gradient_of_factor(g);
  if (g.needs(1)) set_negated(g, 1, g.grad() * conj(call("Xdivy", {g.output(), g.input(1)})));
}

// As in TensorFlow, these two have no derivative by their order.
void polygamma_gradient(GradientContext& g) {
  if (!g.needs(1)) return;
  set_unbroadcast(g, 1, g.grad() * call("Polygamma", {g.input(0) + 1, g.input(1)}));
}

void zeta_gradient(GradientContext& g) {
  if (!g.needs(1)) return;
  set_negated(g, 1, g.grad() * g.input(0) * call("Zeta", {g.input(0) + 1, g.input(1)}));
}

void add_n_shape(ShapeContext& c) {
  require(c.num_inputs() > 0, "there must be at least one tensor to add");
  const Attr* declared = c.attrs().find("shape");
  Shape shape = declared != nullptr ? declared->as<Shape>() : c.input(0);
  for (int i = 0; i < c.num_inputs(); ++i) shape = merge_shapes(shape, c.input(i));
  c.set_output(shape);
}

void add_n_kernel(KernelContext& c) {
  const auto terms = c.inputs();
  if (terms.size() == 1) return c.set_output(0, c.input(0));
  const bool first_recurs = std::any_of(terms.begin() + 2, terms.end(), [&](const Tensor* term) {
    return term->raw() == terms[0]->raw();
  });
  Tensor& sum = first_recurs ? c.allocate() : c.allocate_reusing(0, {0});
  const kernels::SpanKernel& add = kernels::span_kernel(kAdd, sum.dtype());
  if (terms.size() == 2) {
    for (std::size_t i = 1; i < terms.size(); ++i) {
      kernels::apply_elementwise(kAdd, i == 1 ? *terms[0] : sum, *terms[i], sum);
    }
    return;
  }
  // Each tile of the sum stays in the cache while every term is added to it.
  constexpr std::int64_t kTile = 2048;
  const double nanos = add.nanos_each * static_cast<double>(kTile * terms.size());
  parallel_for((sum.size() + kTile - 1) / kTile, nanos, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin * kTile; first < end * kTile; first += kTile) {
      const std::int64_t offset = first * add.operand_size;
      const auto tile_of = [&](const Tensor* term) {
        return static_cast<const char*>(term->raw()) + offset;
      };
      for (std::size_t i = 1; i < terms.size(); ++i) {
        add.function(tile_of(i == 1 ? terms[0] : &sum), tile_of(terms[i]),
                     static_cast<char*>(sum.raw()) + offset, std::min(kTile, sum.size() - first),
                     kernels::Scalars::kNeither);
      }
    }
  });
}

void add_n_gradient(GradientContext& g) {
  for (int i = 0; i < g.op().num_inputs(); ++i) g.set(i, g.raw_grad());
}

Shape shape_from(const Tensor& sizes) {
  Shape shape;
  for (std::int64_t i = 0; i < sizes.size(); ++i) {
    const std::int64_t size = integer_at(sizes, i);
    require(size >= 0, "a shape cannot have the size {}", size);
    shape.push_back(size);
  }
  return shape;
}

/// The axes to sum a gradient over, to bring it to the shape `operand`. A Shape holds them, since
/// it needs no allocation.
Shape axes_to_sum(const Shape& operand, const Shape& other) {
  Shape axes;
  if (operand == other) return axes;
  const int rank = broadcast_shapes(operand, other).rank();
  const int added = rank - operand.rank();
  for (int axis = 0; axis < rank; ++axis) {
    if (axis < added || operand[axis - added] == 1) axes.push_back(axis);
  }
  return axes;
}

void gradient_args_shape(ShapeContext& c) {
  for (const int i : {0, 1}) {
    with_rank(c.input(i), 1, "a shape");
    c.set_output(i, {kUnknown});
  }
}

void gradient_args_kernel(KernelContext& c) {
  const Shape shapes[] = {shape_from(c.input(0)), shape_from(c.input(1))};
  for (const int i : {0, 1}) {
    c.set_output(i, from_integers(axes_to_sum(shapes[i], shapes[1 - i]).dims(), c.output_dtype(i)));
  }
}

}  // namespace

void register_arithmetic_ops(Registry& ops) {
  const auto add = [&](std::string_view type, kernels::Elementwise function,
                       std::string_view types) -> OpDef& {
    return add_elementwise(ops, type, fmt::format("(x: T, y: T; T: {}) -> z: T", types), function);
  };
  add("Add", kAdd, "number|string").gradient(add_gradient).exported("add");
  add("AddV2", kAdd, "number").gradient(add_gradient);
  add("Sub", kSub, "number").gradient(sub_gradient).exported("subtract");
  add("Mul", kMul, "number").gradient(mul_gradient).exported("multiply");
  add("RealDiv", kDiv, "number").gradient(div_gradient);
  add("Div", kDiv, "number").gradient(div_gradient);
  add("TruncateDiv", kDiv, "integer").no_gradient();
  add("FloorDiv", kFloorDiv, "real").no_gradient().exported("floordiv");
  add("FloorMod", kFloorMod, "real").gradient(floor_mod_gradient).exported("floormod");
  add("Mod", kMod, "real");
  add("TruncateMod", kMod, "real");
  add("DivNoNan", kDivNoNan, "floating|complex").gradient(div_gradient).exported("divide_no_nan");
  add("MulNoNan", kMulNoNan, "floating|complex")
      .gradient(mul_no_nan_gradient)
      .exported("multiply_no_nan");
  add("Pow", kPow, "number").gradient(pow_gradient).exported("pow");
  add("Maximum", kMaximum, "real")
      .gradient([](GradientContext& g) { route_gradient(g, g.input(0) >= g.input(1)); })
      .exported("maximum");
  add("Minimum", kMinimum, "real")
      .gradient([](GradientContext& g) { route_gradient(g, g.input(0) <= g.input(1)); })
      .exported("minimum");
  add("SquaredDifference", kSquaredDifference, "number")
      .gradient(squared_difference_gradient)
      .exported("squared_difference");
  add("Xlogy", kXlogy, "floating|complex").gradient(xlogy_gradient).exported("xlogy");
  add("Xdivy", kXdivy, "floating|complex").gradient(xdivy_gradient).exported("xdivy");
  add_elementwise(ops, "Atan2", "(y: T, x: T; T: floating) -> z: T", kAtan2)
      .gradient(atan2_gradient)
      .exported("atan2");
  add_elementwise(ops, "Polygamma", "(a: T, x: T; T: floating) -> z: T", kPolygamma)
      .gradient(polygamma_gradient)
      .exported("polygamma");
  add_elementwise(ops, "Zeta", "(x: T, q: T; T: floating) -> z: T", kZeta)
      .gradient(zeta_gradient)
      .exported("zeta");

  ops.add("AddN(inputs: N*T; N: int, T: number) -> sum: T")
      .shape(add_n_shape)
      .kernel(add_n_kernel)
      .with_trait(ElementwiseOp{kAdd})
      .with_trait(SumsInputs{})
      .gradient(add_n_gradient);
  ops.add("AccumulateNV2(inputs: N*T; N: int, T: number, shape: shape) -> sum: T")
      .shape(add_n_shape)
      .kernel(add_n_kernel)
      .gradient(add_n_gradient);
  ops.add("BroadcastGradientArgs(s0: T, s1: T; T: index = int32) -> r0: T, r1: T")
      .shape(gradient_args_shape)
      .kernel(gradient_args_kernel)
      .no_gradient();
}

}  // namespace suiro
