// What the passes over a Program share.
#pragma once

#include <optional>
#include <vector>

#include "exec/program.h"
#include "graph/evaluate.h"

namespace suiro {

/// Replacements of values by equal ones that are defined earlier.
class Renaming {
 public:
  void replace(ValueId old_id, ValueId new_id) {
    if (old_id >= std::ssize(new_ids_)) new_ids_.resize(old_id + 1, kUnchanged);
    new_ids_[old_id] = new_id;
  }

  void apply(Step& step) const {
    Step::for_each_use(step, [&](ValueId& id) {
      if (id < std::ssize(new_ids_) && new_ids_[id] != kUnchanged) id = new_ids_[id];
    });
  }

 private:
  static constexpr ValueId kUnchanged = -1;

  std::vector<ValueId> new_ids_;
};

/// Goes through the steps in order, each with the replacements so far applied, and keeps those for
/// which `visit(step, renaming)` is true. A step that is kept stays where `visit` sees it.
template <class Visit>
void rewrite_steps(Program& program, const Visit& visit) {
  Renaming renaming;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < program.steps.size(); ++at) {
    if (kept != at) program.steps[kept] = std::move(program.steps[at]);
    renaming.apply(program.steps[kept]);
    if (visit(program.steps[kept], renaming)) ++kept;
  }
  program.steps.resize(kept);
}

inline std::vector<int> count_uses(const Program& program) {
  std::vector<int> uses(program.values.size());
  for (const Step& step : program.steps) Step::for_each_use(step, [&](ValueId id) { ++uses[id]; });
  return uses;
}

/// Whether `step` is a kernel that does nothing but compute its outputs.
inline bool is_pure(const Step& step) {
  return step.kind == StepKind::kKernel && step.op->effect == Effect::kNone &&
         !step.outputs.empty();
}

/// Whether no step should be moved past `step`: a value read from a variable and kept over a write
/// would force that write to copy.
inline bool is_barrier(const Step& step) {
  if (step.kind == StepKind::kKernel) return step.op->effect == Effect::kWrites;
  return step.kind != StepKind::kMerge;
}

/// Whether `condition` holds, if that is certain.
inline std::optional<bool> outcome(const Program& program, Condition condition) {
  const ValueInfo& predicate = program.values[condition.predicate];
  if (!has_value(predicate) || predicate.value.size() != 1) return std::nullopt;
  return predicate.value.item<bool>() == condition.expected;
}

/// The op's trait, if the step is pure and all its shapes are known.
template <class Trait>
const Trait* checked_trait(const Step& step) {
  return is_pure(step) && step.is_checked ? step.op->trait<Trait>() : nullptr;
}

}  // namespace suiro
