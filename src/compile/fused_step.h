// Turning a group of elementwise steps into one.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "exec/program.h"
#include "kernels/strided_copy.h"

namespace suiro {

/// A value that can be read where it lies in another, with no copy made.
struct StridedView {
  ValueId source;
  std::int64_t offset;
  std::vector<kernels::StridedCopy::Axis> axes;
};
using StridedViews = std::unordered_map<ValueId, StridedView>;

constexpr bool is_fusable(DType dtype) {
  return is_floating(dtype) || is_integer(dtype) || dtype == DType::kBool;
}

/// The operands, after its first input, of the function of a step that is an ElementwiseOp.
std::vector<ValueId> later_operands(Program& program, const Step& step);

/// How many operations of a fused kernel `step` would be; 0 if it cannot be part of one.
int fused_cost(const Program& program, const Step& step);

/// The same for a step that chooses between two values by element, which fused_cost leaves out.
int selection_cost(const Program& program, const Step& step);

/// One step that computes `outputs` as `members` would. Those are in order, have one guard and
/// results of one size, and are fusable or reshape another's result.
Step fuse_steps(Program& program, std::span<const Step> members, const StridedViews& views,
                const std::vector<ValueId>& outputs);

}  // namespace suiro
