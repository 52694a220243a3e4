// The incomplete gamma and beta functions, and Bessel's.
#include "core/parallel.h"
#include "kernels/incomplete_functions.h"
#include "ops/math/elementwise.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

// The terms of these logarithms are far larger than their sum, so callers give them float64.

Output gamma_density(Output a, Output x) {
  return call("Exp", {call("Xlogy", {a - 1, x}) - x - call("Lgamma", {a})});
}

Output beta_density(Output a, Output b, Output x) {
  const Output log_beta = call("Lgamma", {a}) + call("Lgamma", {b}) - call("Lgamma", {a + b});
  return call("Exp", {call("Xlogy", {a - 1, x}) + call("Xlogy", {b - 1, 1 - x}) - log_beta});
}

void set_igamma_gradients(GradientContext& g, Output grad) {
  const Output a = g.input(0);
  const Output x = g.input(1);
  if (g.needs(0)) g.set(0, unbroadcast(grad * call("IgammaGradA", {a, x}), a, x));
  if (!g.needs(1)) return;
  const Output density = gamma_density(cast(a, float64), cast(x, float64));
  g.set(1, unbroadcast(grad * cast(density, x.dtype()), x, a));
}

/// The operands that are not scalars have one shape.
void betainc_shape(ShapeContext& c) {
  Shape shape = Shape::unknown();
  bool all_scalars = true;
  for (int i = 0; i < 3; ++i) {
    if (c.input(i) == Shape{}) continue;
    all_scalars = false;
    shape = merge_shapes(shape, c.input(i));
  }
  c.set_output(all_scalars ? Shape{} : shape);
}

void betainc_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  dispatch<float, double>(out.dtype(), [&]<class T>() {
    const auto at = [&](int input, std::int64_t i) {
      return c.input(input).data<T>()[c.input(input).rank() == 0 ? 0 : i];
    };
    T* results = out.data<T>();
    parallel_for(out.size(), 300, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        results[i] = kernels::betainc(at(0, i), at(1, i), at(2, i));
      }
    });
  });
}

/// As in TensorFlow, there is no derivative by a or b.
void betainc_gradient(GradientContext& g) {
  if (!g.needs(2)) return;
  const Output x = g.input(2);
  const Output density =
      beta_density(cast(g.input(0), float64), cast(g.input(1), float64), cast(x, float64));
  g.set(2, unbroadcast(g.grad() * cast(density, x.dtype()), x, g.output()));
}

void bessel_i0e_gradient(GradientContext& g) {
  const Output x = g.input(0);
  g.set(0, g.grad() * (call("BesselI1e", {x}) - call("Sign", {x}) * g.output()));
}

void bessel_i1e_gradient(GradientContext& g) {
  const Output x = g.input(0);
  // The result over x tends to a half at zero.
  const Output at_zero = cast(call("Equal", {x, 0}), x.dtype());
  const Output ratio = g.output() / (x + at_zero) + at_zero / 2;
  g.set(0, g.grad() * (call("BesselI0e", {x}) - call("Sign", {x}) * g.output() - ratio));
}

}  // namespace

void register_special_ops(Registry& ops) {
  constexpr std::string_view kOfGamma = "(a: T, x: T; T: float32|float64) -> z: T";
  constexpr std::string_view kOfReal = "(x: T; T: floating) -> y: T";

  add_elementwise(ops, "Igamma", kOfGamma, kIgamma)
      .gradient([](GradientContext& g) { set_igamma_gradients(g, g.grad()); })
      .exported("igamma");
  add_elementwise(ops, "Igammac", kOfGamma, kIgammac)
      .gradient([](GradientContext& g) { set_igamma_gradients(g, -g.grad()); })
      .exported("igammac");
  add_elementwise(ops, "IgammaGradA", kOfGamma, kIgammaGradA);
  add_elementwise(ops, "RandomGammaGrad", "(alpha: T, sample: T; T: float32|float64) -> output: T",
                  kRandomGammaGrad);
  ops.add("Betainc(a: T, b: T, x: T; T: float32|float64) -> z: T")
      .shape(betainc_shape)
      .kernel(betainc_kernel)
      .gradient(betainc_gradient)
      .exported("betainc");
  add_elementwise(ops, "BesselI0e", kOfReal, kBesselI0e)
      .gradient(bessel_i0e_gradient)
      .exported("bessel_i0e");
  add_elementwise(ops, "BesselI1e", kOfReal, kBesselI1e)
      .gradient(bessel_i1e_gradient)
      .exported("bessel_i1e");
}

}  // namespace suiro
