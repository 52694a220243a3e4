#include "compile/editing.h"
#include "compile/passes.h"

namespace suiro {
namespace {

/// Drops the conditions that always hold. Returns false if one never does.
bool resolve(const Program& program, Guard& guard) {
  std::erase_if(guard, [&](Condition c) { return outcome(program, c) == true; });
  return std::none_of(guard.begin(), guard.end(),
                      [&](Condition c) { return outcome(program, c) == false; });
}

/// Returns whether the merge still has a choice to make.
bool resolve_merge(Program& program, Step& step, Renaming& renaming) {
  bool is_first_possible = true;
  for (int i = 0; i < std::ssize(step.cases); ++i) {
    if (!resolve(program, step.cases[i])) continue;
    if (std::exchange(is_first_possible, false) && step.cases[i].empty()) {
      renaming.replace(step.outputs[0], step.inputs[i]);
      renaming.replace(step.outputs[1], program.add_constant(Tensor::scalar(i)));
      renaming.replace(step.outputs[2], program.add_constant(Tensor::scalar(true)));
      return false;
    }
  }
  return true;
}

}  // namespace

void fold_constants(Program& program) {
  std::vector<bool> open_loops_run;
  rewrite_steps(program, [&](Step& step, Renaming& renaming) {
    const bool can_run = resolve(program, step.guard);
    switch (step.kind) {
      case StepKind::kLoopBegin:
        open_loops_run.push_back(can_run);
        return can_run;
      case StepKind::kLoopTest:
        return static_cast<bool>(open_loops_run.back());
      case StepKind::kLoopEnd: {
        const bool loop_runs = open_loops_run.back();
        open_loops_run.pop_back();
        return loop_runs;
      }
      case StepKind::kResult:
        return true;
      case StepKind::kMerge:
        return can_run && resolve_merge(program, step, renaming);
      case StepKind::kKernel:
        break;
    }
    for (const ValueId id : step.outputs) {
      if (has_value(program.values[id])) {
        renaming.replace(id, program.add_value(program.values[id]));
      }
      program.values[id].value.reset();
    }
    return can_run;
  });
}

}  // namespace suiro
