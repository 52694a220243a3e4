#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/elementwise.h"
#include "ops/epilogue.h"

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
      (op->function != Elementwise::kRelu && op->function != Elementwise::kRelu6)) {
    return false;
  }
  set_activation(op->function == Elementwise::kRelu ? Activation::kRelu : Activation::kRelu6);
  return true;
}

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
  std::erase_if(program.steps, [](const Step& step) { return step.node == nullptr; });
}

}  // namespace suiro
