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
    found->second->take_on(step);
    step = {};
  }
}

/// An epilogue's parts come in this order, and any may be missing.
bool has_bias(const Step& product) { return product.attrs.find(kBiasAttr) != nullptr; }
bool has_normalization(const Step& product) {
  return product.inputs.size() > (has_bias(product) ? 3 : 2);
}
bool has_activation(const Step& product) { return product.attrs.find(kActivationAttr) != nullptr; }

/// Each of these adds `step`, which reads the result of `product` as its input `side`, to that
/// one's epilogue, and returns whether it could.
bool absorb_bias(const Program& program, Step& product, const Step& step, std::size_t side) {
  const auto* op = checked_trait<ElementwiseOp>(step);
  if (op == nullptr || op->function != Elementwise::kAdd || step.inputs.size() != 2 ||
      (op->applies != nullptr && !op->applies(step.attrs)) || product.inputs.size() > 2) {
    return false;
  }
  const std::int64_t columns = program.values[product.outputs[0]].shape.dim(-1);
  const Shape& bias = program.values[step.inputs[1 - side]].shape;
  if (bias.rank() == 0 || bias.size() != columns || bias.dim(-1) != columns) return false;
  product.inputs.push_back(step.inputs[1 - side]);
  product.attrs.set(kBiasAttr, true);
  return true;
}

bool absorb_activation(Step& product, const Step& step) {
  const Activation activation = activation_in(step);
  if (activation == Activation::kNone) return false;
  product.attrs.set(kActivationAttr, static_cast<int>(activation));
  return true;
}

/// Unless the normalisation's table is a constant, `tabulation` becomes the step that makes it.
bool absorb_normalization(Program& program, const std::vector<int>& uses, Step& product,
                          const Step& step, std::size_t side, std::optional<Step>& tabulation) {
  const auto* trait = checked_trait<NormalizesChannels>(step);
  if (trait == nullptr || side != 0 || !trait->applies(step.attrs) || has_normalization(product)) {
    return false;
  }
  const ValueInfo& result = program.values[product.outputs[0]];
  const std::vector<ValueId> operands(step.inputs.begin() + 1, step.inputs.end());
  const auto is_read = [&](ValueId id) { return uses[id] > 0; };
  if (program.values[operands[0]].dtype != result.dtype ||
      std::any_of(step.outputs.begin() + 1, step.outputs.end(), is_read)) {
    return false;
  }
  ValueInfo table = {.dtype = result.dtype, .shape = {3, result.shape.dim(-1)}};
  std::vector<const ValueInfo*> known;
  for (const ValueId id : operands) known.push_back(&program.values[id]);
  infer_values(*trait->tabulate, step.attrs, known, {&table, 1});
  product.inputs.push_back(program.add_value(table));
  if (has_value(table)) return true;
  tabulation = {.op = trait->tabulate,
                .attrs = step.attrs,
                .node = step.node,
                .inputs = operands,
                .outputs = {product.inputs.back()},
                .guard = step.guard,
                .is_checked = true};
  return true;
}

bool is_absorbed(const Step& step) { return step.node == nullptr; }

}  // namespace

void fuse_epilogues(Program& program) {
  const std::vector<int> uses = count_uses(program);
  // By their results. A product moves down to the step that it absorbs, where the bias exists.
  std::unordered_map<ValueId, std::size_t> products;
  std::vector<Step> steps;
  steps.reserve(program.steps.size());
  for (Step& step : program.steps) {
    if (is_barrier(step)) products.clear();
    std::optional<Step> tabulation;
    for (std::size_t side = 0; side < step.inputs.size(); ++side) {
      const auto found = products.find(step.inputs[side]);
      if (found == products.end()) continue;
      Step& product = steps[found->second];
      if (!is_pure(step) || step.guard != product.guard ||
          program.values[step.outputs[0]].shape != program.values[product.outputs[0]].shape) {
        continue;
      }
      if (absorb_bias(program, product, step, side) || absorb_activation(product, step) ||
          absorb_normalization(program, uses, product, step, side, tabulation)) {
        product.outputs = {step.outputs[0]};
        product.take_on(step);
        step = std::exchange(product, {});
        products.erase(found);
        break;
      }
    }
    if (tabulation) steps.push_back(std::move(*tabulation));
    if (takes_epilogue(program, step) && !has_activation(step) && uses[step.outputs[0]] == 1) {
      products[step.outputs[0]] = steps.size();
    }
    steps.push_back(std::move(step));
  }
  program.steps = std::move(steps);
  std::erase_if(program.steps, is_absorbed);
  fuse_bare_activations(program, uses);
  std::erase_if(program.steps, is_absorbed);
}

}  // namespace suiro
