#include "compile/basic_ops.h"
#include "compile/editing.h"
#include "compile/passes.h"
#include "compile/strided_reads.h"
#include "kernels/reduce.h"
#include "ops/math/elementwise.h"
#include "ops/plain_traits.h"

namespace suiro {
namespace {

using kernels::Elementwise;

constexpr ValueId kNone = -1;

bool is_uniform(const ValueInfo& info) {
  if (!has_value(info) || info.value.size() == 0 || !is_plain(info.dtype)) return false;
  const Shape rest = {info.value.size() - 1};
  return identical(info.value.view(0, rest), info.value.view(1, rest));
}

bool is_one(const ValueInfo& info) {
  return !is_complex(info.dtype) && is_uniform(info) &&
         identical(info.value.view(0, {}), Tensor::scalar(1).cast(info.dtype));
}

/// Makes an operand whose elements are all the same a scalar, where the other gives the shape.
void shrink_uniform_operand(Program& program, Step& step) {
  for (const int i : {1, 0}) {
    const ValueInfo& operand = program.values[step.inputs[i]];
    if (operand.shape.size() > 1 && is_uniform(operand) &&
        program.values[step.inputs[1 - i]].shape == program.values[step.outputs[0]].shape) {
      step.inputs[i] = program.add_constant(operand.value.view(0, {}).clone());
      return;
    }
  }
}

/// Makes the result of ZerosLike a constant, and returns true, unless the plan would have to hold
/// much more for it. Then it becomes a broadcast zero, which a fused step reads with no copy made.
bool replace_zeros(Program& program, Step& step, Renaming& renaming) {
  constexpr std::int64_t kMaxElements = 16384;
  const ValueInfo result = program.values[step.outputs[0]];
  if (!step.op->trait<GivesZeros>() || !is_plain(result.dtype)) return false;
  if (result.shape.size() > kMaxElements) {
    step.op = &basic_ops().broadcast;
    step.attrs = {};
    step.inputs = {program.add_constant(Tensor::zeros(result.dtype, {})),
                   program.add_constant(from_integers(result.shape.dims(), int64))};
    return false;
  }
  renaming.replace(step.outputs[0],
                   program.add_constant(Tensor::zeros(result.dtype, result.shape)));
  return true;
}

/// The input whose elements the step's one output has, in the same order, if it has as many.
ValueId unchanged_input(const Program& program, const Step& step) {
  // A running sum or product has the trait too, but not the attr.
  const bool reduces =
      step.op->trait<kernels::Reduction>() != nullptr && step.op->find_attr("keep_dims") != nullptr;
  if (step.op->only_reshapes || reduces) return step.inputs[0];
  if (const auto* op = step.op->trait<ElementwiseOp>(); op != nullptr && step.inputs.size() == 2) {
    const bool scales = op->function == Elementwise::kMul || op->function == Elementwise::kDiv;
    if (scales && is_one(program.values[step.inputs[1]])) return step.inputs[0];
    if (op->function == Elementwise::kMul && is_one(program.values[step.inputs[0]])) {
      return step.inputs[1];
    }
  }
  bool is_contiguous = false;
  const ValueId source = describe_strided_reads(
      program, step,
      [&](int, const kernels::StridedCopy& copy) { is_contiguous = copy.is_contiguous(); });
  return is_contiguous ? source : kNone;
}

}  // namespace

void simplify(Program& program) {
  rewrite_steps(program, [&](Step& step, Renaming& renaming) {
    if (!is_pure(step) || !step.is_checked || step.outputs.size() != 1) return true;
    if (replace_zeros(program, step, renaming)) return false;
    const ValueId input = unchanged_input(program, step);
    const Shape shape = program.values[step.outputs[0]].shape;
    if (input == kNone || program.values[input].shape.size() != shape.size()) {
      const auto* op = step.op->trait<ElementwiseOp>();
      if (op != nullptr && op->applies == nullptr && step.inputs.size() == 2) {
        shrink_uniform_operand(program, step);
      }
      return true;
    }
    if (program.values[input].shape == shape) {
      renaming.replace(step.outputs[0], input);
      return false;
    }
    step.op = &basic_ops().reshape;
    step.attrs = {};
    step.inputs = {input, program.add_constant(from_integers(shape.dims(), int64))};
    return true;
  });
}

}  // namespace suiro
