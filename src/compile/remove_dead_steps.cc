#include <unordered_map>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/state/container.h"

namespace suiro {
namespace {

class Liveness {
 public:
  explicit Liveness(const Program& program)
      : steps_(program.steps),
        definitions_(program.values.size()),
        is_value_live_(program.values.size()),
        is_step_live_(steps_.size()),
        loop_ends_(steps_.size()) {
    std::vector<int> open;
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const Step& step = steps_[at];
      for (int i = 0; i < std::ssize(step.outputs); ++i) definitions_[step.outputs[i]] = {at, i};
      if (step.kind == StepKind::kLoopBegin) open.push_back(at);
      if (step.kind == StepKind::kLoopEnd) {
        loop_ends_[open.back()] = at;
        open.pop_back();
      }
      if (is_stack_access(step)) stack_accesses_[step.container].push_back(at);
    }
    for (int at = 0; at < std::ssize(steps_); ++at) {
      if (must_run(steps_[at])) keep_step(at);
    }
    while (!pending_.empty()) {
      const Definition definition = definitions_[pending_.back()];
      pending_.pop_back();
      if (definition.step >= 0) keep_definition(definition);
    }
  }

  bool is_step_live(std::size_t at) const { return is_step_live_[at]; }
  bool is_value_live(ValueId id) const { return is_value_live_[id]; }
  int loop_end(std::size_t begin) const { return loop_ends_[begin]; }

 private:
  struct Definition {
    int step = -1;
    int output = 0;
  };

  static bool has_action(const Step& step, ContainerOp::Action action) {
    return step.container >= 0 && step.op->trait<ContainerOp>()->action == action;
  }
  static bool is_stack_access(const Step& step) {
    return has_action(step, ContainerOp::Action::kPush) ||
           has_action(step, ContainerOp::Action::kPop);
  }

  static bool must_run(const Step& step) {
    if (step.kind != StepKind::kKernel) return step.kind != StepKind::kMerge;
    if (is_stack_access(step) || has_action(step, ContainerOp::Action::kCreate)) return false;
    return !is_pure(step) && step.op->effect != Effect::kReads;
  }

  void keep_value(ValueId id) {
    if (!is_value_live_[id]) pending_.push_back(id);
    is_value_live_[id] = true;
  }

  void keep_step(int at) {
    if (is_step_live_[at]) return;
    is_step_live_[at] = true;
    const Step& step = steps_[at];
    if (step.kind == StepKind::kLoopBegin || step.kind == StepKind::kLoopEnd) {
      for (const Condition condition : step.guard) keep_value(condition.predicate);
    } else {
      Step::for_each_use(step, [&](ValueId id) { keep_value(id); });
    }
  }

  void keep_definition(Definition definition) {
    const Step& step = steps_[definition.step];
    if (step.kind == StepKind::kLoopBegin) {
      keep_value(step.inputs[definition.output]);
      keep_value(steps_[loop_ends_[definition.step]].inputs[definition.output]);
    } else if (is_stack_access(step)) {
      // Which value a pop gives depends on every other push and pop.
      for (const int at : stack_accesses_[step.container]) keep_step(at);
    } else {
      keep_step(definition.step);
    }
  }

  const std::vector<Step>& steps_;
  std::vector<Definition> definitions_;
  std::vector<bool> is_value_live_;
  std::vector<bool> is_step_live_;
  std::vector<int> loop_ends_;
  std::unordered_map<ValueId, std::vector<int>> stack_accesses_;
  std::vector<ValueId> pending_;
};

void remove_dead_variables(const Liveness& liveness, Step& begin, Step& end) {
  for (auto i = std::ssize(begin.outputs) - 1; i >= 0; --i) {
    if (liveness.is_value_live(begin.outputs[i])) continue;
    for (std::vector<ValueId>* ids : {&begin.inputs, &begin.outputs, &end.inputs}) {
      ids->erase(ids->begin() + i);
    }
  }
}

}  // namespace

void remove_dead_steps(Program& program) {
  const Liveness liveness(program);
  std::size_t at = 0;
  rewrite_steps(program, [&](Step& step, Renaming& /*renaming*/) {
    if (step.kind == StepKind::kLoopBegin) {
      remove_dead_variables(liveness, step, program.steps[liveness.loop_end(at)]);
    }
    return liveness.is_step_live(at++);
  });
}

}  // namespace suiro
