#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/epilogue.h"
#include "ops/math/accumulation.h"
#include "ops/math/elementwise.h"

namespace suiro {
namespace {

// A smaller sum stays in the cache, and is better fused with the steps that follow it.
constexpr std::int64_t kLeastElements = 8192;

bool is_large_dense_term(const Program& program, const Step& step) {
  const auto* trait = checked_trait<Accumulates>(step);
  if (trait == nullptr || trait->result != Accumulates::Result::kDense) return false;
  const ValueInfo& result = program.values[step.outputs[0]];
  const bool has_epilogue =
      step.inputs.size() != step.op->inputs.size() || step.attrs.find(kActivationAttr) != nullptr;
  return !has_epilogue && (result.dtype == float32 || result.dtype == float64) &&
         result.shape.size() >= kLeastElements;
}

bool adds_equal_shapes(const Program& program, const Step& step) {
  const auto* op = checked_trait<ElementwiseOp>(step);
  return op != nullptr && op->function == kernels::Elementwise::kAdd && step.inputs.size() == 2 &&
         program.values[step.inputs[0]].shape == program.values[step.inputs[1]].shape;
}

}  // namespace

void fuse_accumulations(Program& program) {
  std::vector<int> uses = count_uses(program);
  // By their results. A product moves down to the addition, where the sum exists.
  std::unordered_map<ValueId, Step*> terms;
  for (Step& step : program.steps) {
    if (is_barrier(step)) terms.clear();
    if (step.kind == StepKind::kLoopBegin) {
      // What reads a variable after its loop does not keep it from being overwritten inside.
      for (const ValueId variable : step.outputs) uses[variable] = 1;
    }
    if (is_large_dense_term(program, step) && uses[step.outputs[0]] == 1) {
      terms[step.outputs[0]] = &step;
    }
    if (!adds_equal_shapes(program, step)) continue;
    for (const int side : {1, 0}) {
      const auto found = terms.find(step.inputs[side]);
      const ValueId sum = step.inputs[1 - side];
      if (found == terms.end() || found->second->guard != step.guard || uses[sum] > 1 ||
          has_value(program.values[sum])) {
        continue;
      }
      Step term = std::exchange(*found->second, {});
      term.take_on(step);
      term.op = term.op->trait<Accumulates>()->op.get();
      term.inputs.push_back(sum);
      term.outputs = step.outputs;
      step = std::move(term);
      break;
    }
  }
  std::erase_if(program.steps, [](const Step& step) { return step.node == nullptr; });
}

}  // namespace suiro
