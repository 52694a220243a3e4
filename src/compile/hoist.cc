#include "compile/hoist.h"

#include <numeric>
#include <unordered_map>

#include "compile/editing.h"
#include "exec/precedence.h"
#include "ops/array/shape_reads.h"
#include "ops/state/variable_cell.h"
#include "ops/state/variable_update.h"

namespace suiro {
namespace {

// An update ends the fusion of the steps around it, which a smaller gradient does not repay.
constexpr std::int64_t kLeastHoistedElements = std::int64_t{1} << 17;
constexpr int kAtStart = -1;

/// Puts each step just after the one at its place in `after`, which is its own if it stays.
void move_steps(Program& program, const std::vector<int>& after) {
  std::vector<int> order(after.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return after[a] < after[b]; });
  if (std::is_sorted(order.begin(), order.end())) return;
  std::vector<Step> originals = std::exchange(program.steps, {});
  program.steps.reserve(originals.size());
  for (const int at : order) program.steps.push_back(std::move(originals[at]));
}

/// For each step, its own place or that of the end of the outermost loop that holds it.
std::vector<int> outer_places(const std::vector<Step>& steps) {
  std::vector<int> places(steps.size());
  int depth = 0;
  for (int at = static_cast<int>(steps.size()) - 1; at >= 0; --at) {
    places[at] = depth > 0 ? places[at + 1] : at;
    if (steps[at].kind == StepKind::kLoopEnd) ++depth;
    if (steps[at].kind == StepKind::kLoopBegin) --depth;
  }
  return places;
}

class UpdateHoister {
 public:
  explicit UpdateHoister(Program& program)
      : program_(program),
        places_(outer_places(program.steps)),
        earliest_(places_),
        definitions_(program.values.size(), kAtStart),
        sources_(program.values.size()) {
    std::vector<int> after(places_.size());
    for (int at = 0; at < std::ssize(after); ++at) {
      visit(at);
      after[at] = is_large_update(program.steps[at]) && places_[at] == at ? earliest_[at] : at;
    }
    // An update takes along the steps that make its settings.
    for (int at = static_cast<int>(after.size()) - 1; at >= 0; --at) {
      if (after[at] == at) continue;
      for (const ValueId id : program.steps[at].inputs) {
        const int source = definitions_[id];
        if (source != kAtStart) after[source] = std::min(after[source], after[at]);
      }
    }
    move_steps(program, after);
  }

 private:
  struct Accesses {
    int last_write = kAtStart;
    /// Counts the uses of what was read, since a write would have to copy that.
    int last_use = kAtStart;
  };

  const VariableCell* cell_of(ValueId id) const {
    return dynamic_cast<const VariableCell*>(resource_of(program_.values[id].value));
  }

  bool is_large_update(const Step& step) const {
    if (step.kind != StepKind::kKernel || step.op->trait<StepLayout>() == nullptr) return false;
    const VariableCell* cell = cell_of(step.inputs[0]);
    return cell != nullptr && cell->declared_shape().size() >= kLeastHoistedElements;
  }

  bool holds_back_updates(const Step& step) const {
    if (step.kind != StepKind::kKernel) return step.kind == StepKind::kResult;
    if (step.op->effect == Effect::kNone) return false;
    if (step.op->effect == Effect::kStateful) return has_side_effect(*step.op) || may_wait(step);
    const auto is_unknown = [&](ValueId id) {
      return program_.values[id].dtype == DType::kResource && cell_of(id) == nullptr;
    };
    return step.inputs.empty() || std::any_of(step.inputs.begin(), step.inputs.end(), is_unknown);
  }

  /// Gradients stay where they are, and so does whatever is in a branch or a loop.
  bool can_move(int at) const {
    const Step& step = program_.steps[at];
    if (step.kind != StepKind::kKernel || places_[at] != at || !step.guard.empty()) return false;
    return is_large_update(step) || (step.node->gradient_of == nullptr &&
                                     (is_pure(step) || step.op->effect == Effect::kReads));
  }

  void visit(int at) {
    const Step& step = program_.steps[at];
    const int place = places_[at];
    const bool writes = step.kind == StepKind::kKernel && step.op->effect == Effect::kWrites;
    if (holds_back_updates(step)) barrier_ = place;
    int earliest = barrier_;
    for (const ValueId id : step.inputs) {
      if (definitions_[id] != kAtStart) earliest = std::max(earliest, earliest_[definitions_[id]]);
      if (const VariableCell* cell = cell_of(id)) {
        const Accesses& accesses = accesses_[cell];
        earliest = std::max(earliest, writes ? accesses.last_use : accesses.last_write);
      }
    }
    if (can_move(at)) earliest_[at] = earliest;

    const VariableCell* viewed = nullptr;
    for (const ValueId id : step.inputs) {
      const VariableCell* cell = cell_of(id) != nullptr ? cell_of(id) : sources_[id];
      if (cell == nullptr) continue;
      accesses_[cell].last_use = place;
      if (writes && cell == cell_of(id)) accesses_[cell].last_write = place;
      if (step.op == nullptr || step.op->only_moves_data ||
          step.op->trait<ReadsWholeVariable>() != nullptr) {
        viewed = cell;
      }
    }
    for (const ValueId id : step.outputs) {
      definitions_[id] = at;
      sources_[id] = viewed;
    }
  }

  const Program& program_;
  std::vector<int> places_;
  /// By step, the place of the one that it must follow; its own if it cannot move.
  std::vector<int> earliest_;
  std::vector<int> definitions_;
  /// By value, the variable whose memory it may share.
  std::vector<const VariableCell*> sources_;
  std::unordered_map<const VariableCell*, Accesses> accesses_;
  int barrier_ = kAtStart;
};

}  // namespace

void hoist_shapes(Program& program) {
  const std::vector<Step>& steps = program.steps;
  const std::vector<int> places = outer_places(steps);
  std::vector<int> definitions(program.values.size(), kAtStart);
  std::vector<int> after(steps.size());
  for (int at = 0; at < std::ssize(steps); ++at) {
    const Step& step = steps[at];
    after[at] = at;
    for (const ValueId id : step.outputs) definitions[id] = at;
    if (!is_pure(step) || step.op->trait<ReadsOnlyShape>() == nullptr || places[at] != at) continue;
    const int source = definitions[step.inputs[0]];
    if (source != kAtStart && steps[source].guard == step.guard &&
        steps[source].kind != StepKind::kMerge) {
      after[at] = std::max(after[source], places[source] == source ? kAtStart : places[source]);
    }
  }
  move_steps(program, after);
}

void hoist_updates(Program& program) {
  const auto updates = [](const Step& step) {
    return step.op != nullptr && step.op->trait<StepLayout>() != nullptr;
  };
  if (std::any_of(program.steps.begin(), program.steps.end(), updates)) {
    const UpdateHoister pass(program);
  }
}

}  // namespace suiro
