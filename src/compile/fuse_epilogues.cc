#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/epilogue.h"
#include "ops/math/elementwise.h"

namespace suiro {
namespace {

using kernels::Activation;
using kernels::Elementwise;

bool takes_epilogue(const Program& program, const Step& step) {
  if (checked_trait<TakesEpilogue>(step) == nullptr) return false;
  const Attr* format = step.attrs.find("data_format");
  const DType dtype = program.values[step.outputs[0]].dtype;
  return (dtype == float32 || dtype == float64) &&
         (format == nullptr || format->as<std::string>() == "NHWC") &&
         program.values[step.inputs[0]].shape.size() > 0 &&
         program.values[step.inputs[1]].shape.size() > 0;
}

/// Whether `step` is a Relu or a Relu6, and if so which.
Activation activation_in(const Step& step) {
  const auto* op = checked_trait<ElementwiseOp>(step);
  if (op == nullptr) return Activation::kNone;
  if (op->function == Elementwise::kRelu) return Activation::kRelu;
  return op->function == Elementwise::kRelu6 ? Activation::kRelu6 : Activation::kNone;
}

/// These steps stay where they are, since their other results may be read before the activation.
void fuse_bare_activations(Program& program, const std::vector<int>& uses) {
  std::unordered_map<ValueId, Step*> takers;
  for (Step& step : program.steps) {
    if (checked_trait<TakesActivation>(step) != nullptr && uses[step.outputs[0]] == 1) {
      const DType dtype = program.values[step.outputs[0]].dtype;
      if (dtype == float32 || dtype == float64) takers[step.outputs[0]] = &step;
    }
    const Activation activation = activation_in(step);
    if (activation == Activation::kNone) continue;
    const auto found = takers.find(step.inputs[0]);
    if (found == takers.end() || found->second->guard != step.guard) continue;
    found->second->attrs.set(kActivationAttr, static_cast<int>(activation));
    found->second->outputs[0] = step.outputs[0];
    step = {};
  }
}

/// Adds `step`, which reads the result of `product` as its input `side`, to that one's epilogue.
bool absorb(const Program& program, Step& product, const Step& step, std::size_t side) {
  const auto* op = checked_trait<ElementwiseOp>(step);
  const Shape& shape = program.values[product.outputs[0]].shape;
  if (op == nullptr || (op->applies != nullptr && !op->applies(step.attrs)) ||
      step.guard != product.guard || program.values[step.outputs[0]].shape != shape) {
    return false;
  }
  const Attr* activation = product.attrs.find(kActivationAttr);
  const auto set_activation = [&](Activation value) {
    product.attrs.set(kActivationAttr, static_cast<int>(value));
  };
  if (activation == nullptr) {
    if (op->function != Elementwise::kAdd || step.inputs.size() != 2) return false;
    const Shape& bias = program.values[step.inputs[1 - side]].shape;
    if (bias.rank() == 0 || bias.size() != shape.dim(-1) || bias.dim(-1) != bias.size())
      return false;
    product.inputs.push_back(step.inputs[1 - side]);
    set_activation(Activation::kNone);
    return true;
  }
  if (static_cast<Activation>(activation->as<std::int64_t>()) != Activation::kNone ||
      activation_in(step) == Activation::kNone) {
    return false;
  }
  set_activation(activation_in(step));
  return true;
}

bool is_absorbed(const Step& step) { return step.node == nullptr; }

}  // namespace

void fuse_epilogues(Program& program) {
  const std::vector<int> uses = count_uses(program);
  // By their results. A product moves down to the step that it absorbs, where the bias exists.
  std::unordered_map<ValueId, Step*> products;
  for (Step& step : program.steps) {
    if (is_barrier(step)) products.clear();
    for (std::size_t side = 0; side < step.inputs.size(); ++side) {
      const auto found = products.find(step.inputs[side]);
      if (found == products.end() || !absorb(program, *found->second, step, side)) continue;
      found->second->outputs = step.outputs;
      step = std::exchange(*found->second, {});
      products.erase(found);
      break;
    }
    if (takes_epilogue(program, step) && uses[step.outputs[0]] == 1) {
      products[step.outputs[0]] = &step;
    }
  }
  std::erase_if(program.steps, is_absorbed);
  fuse_bare_activations(program, uses);
  std::erase_if(program.steps, is_absorbed);
}

}  // namespace suiro
