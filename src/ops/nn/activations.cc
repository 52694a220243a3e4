// Activation functions, and the ops that compute their gradients.
#include "kernels/broadcast.h"
#include "ops/math/elementwise.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using enum kernels::Elementwise;

/// For Sigmoid and Tanh.
void squashing_gradient(GradientContext& g) {
  g.set(0, call(g.op().type() + "Grad", {conj(g.output()), g.grad()}));
}

/// For SigmoidGrad and TanhGrad, which are `dy` times a function of `y` that has this `slope`.
void squashing_second_gradient(GradientContext& g, Output (*slope)(Output y)) {
  if (g.needs(0)) g.set(0, g.grad() * conj(g.input(1) * slope(g.input(0))));
  if (g.needs(1)) g.set(1, call(g.op().type(), {conj(g.input(0)), g.grad()}));
}

/// Using the result rather than the operand lets the forward op work in place.
void gradient_from_result(GradientContext& g) {
  g.set(0, call(g.op().type() + "Grad", {g.grad(), g.output()}));
}

void gradient_from_operand(GradientContext& g) {
  g.set(0, call(g.op().type() + "Grad", {g.grad(), g.input(0)}, g.op().attrs()));
}

/// Each of the remaining *Grad ops is linear in its first input.
void set_linear_part(GradientContext& g) {
  if (g.needs(0)) g.set(0, call(g.op().type(), {g.grad(), g.input(1)}, g.op().attrs()));
}

void piecewise_linear_second_gradient(GradientContext& g) {
  set_linear_part(g);
  if (g.needs(1)) g.set(1, zeros_like(g.input(1)));
}

void exponential_second_gradient(GradientContext& g) {
  set_linear_part(g);
  if (g.needs(1)) g.set(1, call("ReluGrad", {g.grad() * g.input(0), -g.input(1)}));
}

void softplus_second_gradient(GradientContext& g) {
  set_linear_part(g);
  if (!g.needs(1)) return;
  g.set(1, call("SigmoidGrad", {call("Sigmoid", {g.input(1)}), g.grad() * g.input(0)}));
}

void softsign_second_gradient(GradientContext& g) {
  set_linear_part(g);
  if (!g.needs(1)) return;
  g.set(1, -2 * g.grad() * g.output() * call("Sign", {g.input(1)}) / (abs(g.input(1)) + 1));
}

Tensor alpha_of(const KernelContext& c) {
  return Tensor::scalar(c.attr<float>("alpha")).cast(c.output_dtype());
}

void leaky_relu_kernel(KernelContext& c) {
  kernels::apply_elementwise(kLeakyRelu, c.input(0), alpha_of(c), c.allocate_reusing(0, {0}));
}

void leaky_relu_grad_kernel(KernelContext& c) {
  const bool is_distinct = c.input(0).raw() != c.input(1).raw();
  Tensor& out = is_distinct ? c.allocate_reusing(0, {1}) : c.allocate();
  kernels::apply_elementwise(kLeakyReluSlope, c.input(1), alpha_of(c), out);
  kernels::apply_elementwise(kMul, c.input(0), out, out);
}

}  // namespace

void register_activation_ops(Registry& ops) {
  constexpr std::string_view kSquashing = "(x: T; T: floating|complex) -> y: T";
  constexpr std::string_view kSquashingGrad = "(y: T, dy: T; T: floating|complex) -> z: T";
  add_elementwise(ops, "Sigmoid", kSquashing, kSigmoid)
      .gradient(squashing_gradient)
      .exported("sigmoid");
  add_elementwise(ops, "SigmoidGrad", kSquashingGrad, kSigmoidGrad)
      .shape(equal_shapes)
      .gradient([](GradientContext& g) {
        squashing_second_gradient(g, [](Output y) { return 1 - 2 * y; });
      });
  add_elementwise(ops, "Tanh", kSquashing, kTanh).gradient(squashing_gradient).exported("tanh");
  add_elementwise(ops, "TanhGrad", kSquashingGrad, kTanhGrad)
      .shape(equal_shapes)
      .gradient([](GradientContext& g) {
        squashing_second_gradient(g, [](Output y) { return -2 * y; });
      });

  const auto add = [&](std::string_view type, kernels::Elementwise function,
                       std::string_view types) -> OpDef& {
    return add_elementwise(ops, type, fmt::format("(features: T; T: {}) -> activations: T", types),
                           function);
  };
  const auto add_grad = [&](std::string_view type, kernels::Elementwise function,
                            std::string_view operand, std::string_view types) -> OpDef& {
    const auto signature =
        fmt::format("(gradients: T, {}: T; T: {}) -> backprops: T", operand, types);
    return add_elementwise(ops, type, signature, function).shape(equal_shapes);
  };
  add("Relu", kRelu, "real").gradient(gradient_from_result).exported("relu");
  add_grad("ReluGrad", kReluGrad, "features", "real").gradient(piecewise_linear_second_gradient);
  add("Relu6", kRelu6, "real").gradient(gradient_from_result).exported("relu6");
  add_grad("Relu6Grad", kRelu6Grad, "features", "real").gradient(piecewise_linear_second_gradient);
  add("Elu", kElu, "floating").gradient(gradient_from_result).exported("elu");
  add_grad("EluGrad", kEluGrad, "outputs", "floating").gradient(exponential_second_gradient);
  add("Selu", kSelu, "floating").gradient(gradient_from_result).exported("selu");
  add_grad("SeluGrad", kSeluGrad, "outputs", "floating").gradient(exponential_second_gradient);
  add("Softplus", kSoftplus, "floating").gradient(gradient_from_operand).exported("softplus");
  add_grad("SoftplusGrad", kSoftplusGrad, "features", "floating")
      .gradient(softplus_second_gradient);
  add("Softsign", kSoftsign, "floating").gradient(gradient_from_operand).exported("softsign");
  add_grad("SoftsignGrad", kSoftsignGrad, "features", "floating")
      .gradient(softsign_second_gradient);

  ops.add("LeakyRelu(features: T; alpha: float = 0.2, T: floating = float32) -> activations: T")
      .with_trait(ElementwiseOp{kLeakyRelu, "alpha"})
      .shape(unchanged_shape)
      .kernel(leaky_relu_kernel)
      .gradient(gradient_from_operand)
      .exported("leaky_relu");
  ops.add(
         "LeakyReluGrad(gradients: T, features: T; alpha: float = 0.2, T: floating = float32)"
         " -> backprops: T")
      .shape(equal_shapes)
      .kernel(leaky_relu_grad_kernel)
      .gradient(piecewise_linear_second_gradient);
}

}  // namespace suiro
