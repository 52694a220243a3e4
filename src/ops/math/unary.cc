// Elementary and special functions of one operand.
#include <numbers>

#include "ops/math/elementwise.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

Output square(Output x) { return call("Square", {x}); }

/// The chain rule, for a function whose derivative is `slope`.
void multiply_by(GradientContext& g, Output slope) { g.set(0, g.grad() * conj(slope)); }
/// The same, where the derivative is 1 / `inverse_slope`. Unlike a quotient, a reciprocal keeps a
/// second gradient of zero at its pole.
void divide_by(GradientContext& g, Output inverse_slope) {
  multiply_by(g, call("Reciprocal", {inverse_slope}));
}

Output erf_slope(Output x, double sign) {
  return call("Exp", {-square(x)}) * (sign * 2 * std::numbers::inv_sqrtpi);
}

/// For a function whose gradient is an op of its own, which takes the function's result.
void apply_to_result(GradientContext& g, std::string_view type) {
  g.set(0, call(type, {g.output(), g.grad()}));
}

/// For such an op, which is `dy` times a function of `y`; `slope` is that function's derivative.
void differentiate_again(GradientContext& g, Output (*slope)(Output y)) {
  if (g.needs(0)) g.set(0, conj(g.grad()) * g.input(1) * conj(slope(g.input(0))));
  if (g.needs(1)) g.set(1, call(g.op().type(), {conj(g.input(0)), g.grad()}));
}

/// It divides by `y` twice, since the square of `y` may be out of range.
void sqrt_second_gradient(GradientContext& g) {
  const Output to_dy = call("SqrtGrad", {conj(g.input(0)), g.grad()});
  if (g.needs(0)) g.set(0, -2 * conj(to_dy) * g.output());
  if (g.needs(1)) g.set(1, to_dy);
}

void register_powers(Registry& ops) {
  constexpr std::string_view kOfNumber = "(x: T; T: number) -> y: T";
  constexpr std::string_view kOfInexact = "(x: T; T: floating|complex) -> y: T";
  constexpr std::string_view kGradient = "(y: T, dy: T; T: floating|complex) -> z: T";

  add_elementwise(ops, "Neg", kOfNumber, kNeg)
      .gradient([](GradientContext& g) { g.set(0, -g.grad()); })
      .exported("negative");
  add_elementwise(ops, "Abs", "(x: T; T: real) -> y: T", kAbs).gradient([](GradientContext& g) {
    multiply_by(g, call("Sign", {g.input(0)}));
  });
  add_elementwise(ops, "Sign", kOfNumber, kSign)
      .gradient([](GradientContext& g) { g.set(0, zeros_like(g.input(0))); })
      .exported("sign");
  add_elementwise(ops, "Square", kOfNumber, kSquare)
      .gradient([](GradientContext& g) { multiply_by(g, g.input(0) * 2); })
      .exported("square");

  add_elementwise(ops, "Sqrt", kOfInexact, kSqrt)
      .gradient([](GradientContext& g) { apply_to_result(g, "SqrtGrad"); })
      .exported("sqrt");
  add_elementwise(ops, "SqrtGrad", kGradient, kSqrtGrad)
      .shape(equal_shapes)
      .gradient(sqrt_second_gradient);
  add_elementwise(ops, "Rsqrt", kOfInexact, kRsqrt)
      .gradient([](GradientContext& g) { apply_to_result(g, "RsqrtGrad"); })
      .exported("rsqrt");
  add_elementwise(ops, "RsqrtGrad", kGradient, kRsqrtGrad)
      .shape(equal_shapes)
      .gradient([](GradientContext& g) {
        differentiate_again(g, [](Output y) { return -1.5 * square(y); });
      });
  const auto reciprocal_gradient = [](GradientContext& g) { apply_to_result(g, "ReciprocalGrad"); };
  add_elementwise(ops, "Reciprocal", kOfNumber, kReciprocal)
      .gradient(reciprocal_gradient)
      .exported("reciprocal");
  add_elementwise(ops, "Inv", kOfNumber, kReciprocal).gradient(reciprocal_gradient);
  add_elementwise(ops, "ReciprocalGrad", kGradient, kReciprocalGrad)
      .shape(equal_shapes)
      .gradient(
          [](GradientContext& g) { differentiate_again(g, [](Output y) { return -2 * y; }); });
}

void register_transcendentals(Registry& ops) {
  const auto add = [&](std::string_view type, kernels::Elementwise function, std::string_view name,
                       GradientFunction gradient) {
    add_elementwise(ops, type, "(x: T; T: floating|complex) -> y: T", function)
        .gradient(gradient)
        .exported(name);
  };
  add("Exp", kExp, "exp", [](GradientContext& g) { multiply_by(g, g.output()); });
  add("Expm1", kExpm1, "expm1",
      [](GradientContext& g) { multiply_by(g, call("Exp", {g.input(0)})); });
  add("Log", kLog, "log", [](GradientContext& g) { divide_by(g, g.input(0)); });
  add("Log1p", kLog1p, "log1p", [](GradientContext& g) { divide_by(g, g.input(0) + 1); });

  add("Sin", kSin, "sin", [](GradientContext& g) { multiply_by(g, call("Cos", {g.input(0)})); });
  add("Cos", kCos, "cos", [](GradientContext& g) { multiply_by(g, -call("Sin", {g.input(0)})); });
  add("Tan", kTan, "tan", [](GradientContext& g) { multiply_by(g, square(g.output()) + 1); });
  add("Asin", kAsin, "asin",
      [](GradientContext& g) { divide_by(g, call("Sqrt", {1 - square(g.input(0))})); });
  add("Acos", kAcos, "acos",
      [](GradientContext& g) { divide_by(g, -call("Sqrt", {1 - square(g.input(0))})); });
  add("Atan", kAtan, "atan", [](GradientContext& g) { divide_by(g, square(g.input(0)) + 1); });

  add("Sinh", kSinh, "sinh",
      [](GradientContext& g) { multiply_by(g, call("Cosh", {g.input(0)})); });
  add("Cosh", kCosh, "cosh",
      [](GradientContext& g) { multiply_by(g, call("Sinh", {g.input(0)})); });
  add("Asinh", kAsinh, "asinh",
      [](GradientContext& g) { divide_by(g, call("Cosh", {g.output()})); });
  add("Acosh", kAcosh, "acosh",
      [](GradientContext& g) { divide_by(g, call("Sinh", {g.output()})); });
  add("Atanh", kAtanh, "atanh", [](GradientContext& g) { divide_by(g, 1 - square(g.input(0))); });
}

void register_real_functions(Registry& ops) {
  const auto add = [&](std::string_view type, kernels::Elementwise function,
                       std::string_view name) -> OpDef& {
    return add_elementwise(ops, type, "(x: T; T: floating) -> y: T", function).exported(name);
  };
  add("Erf", kErf, "erf").gradient([](GradientContext& g) {
    multiply_by(g, erf_slope(g.input(0), 1));
  });
  add("Erfc", kErfc, "erfc").gradient([](GradientContext& g) {
    multiply_by(g, erf_slope(g.input(0), -1));
  });
  add("Lgamma", kLgamma, "lgamma").gradient([](GradientContext& g) {
    multiply_by(g, call("Digamma", {g.input(0)}));
  });
  add("Digamma", kDigamma, "digamma").gradient([](GradientContext& g) {
    multiply_by(g, call("Polygamma", {1, g.input(0)}));
  });
  add("Floor", kFloor, "floor").no_gradient();
  add("Ceil", kCeil, "ceil").no_gradient();
  add("Rint", kRint, "rint").no_gradient();
  add_elementwise(ops, "Round", "(x: T; T: real) -> y: T", kRint).no_gradient();
}

}  // namespace

void register_unary_ops(Registry& ops) {
  register_powers(ops);
  register_transcendentals(ops);
  register_real_functions(ops);
}

}  // namespace suiro
