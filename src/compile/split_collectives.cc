#include "compile/split_collectives.h"

#include <map>

#include "core/fail.h"
#include "ops/collective_op.h"
#include "ops/state/container.h"

namespace suiro {
namespace {

const CollectiveOp* collective_op(const Step& step) {
  const bool may_be = step.op != nullptr && step.op->effect == Effect::kStateful;
  return may_be ? step.op->trait<CollectiveOp>() : nullptr;
}

/// Control edges are gone by now, and a program may use a collective to say that a file is saved.
bool has_visible_effect(const Step& step) {
  return step.op != nullptr && step.op->effect != Effect::kNone &&
         step.op->effect != Effect::kReads && step.op->trait<ContainerOp>() == nullptr;
}

std::vector<std::string> member_names(const Step& step) {
  const Attr* attr = step.attrs.find(kMemberLabelsAttr);
  const auto* labels = attr ? std::get_if<std::vector<std::string>>(&attr->value()) : nullptr;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    std::string& name = names.emplace_back(fmt::format("'{}'", step.node->name));
    if (labels != nullptr && i < labels->size()) name += fmt::format(" ({})", (*labels)[i]);
  }
  return names;
}

/// For each collective, the place of the step that its start is to follow, or -1.
std::map<int, int> earliest_places(const Program& program) {
  struct Loop {
    int begin;
    int outer_floor;
  };
  std::map<int, int> places;
  std::vector<int> defined_at(program.values.size(), -1);
  std::vector<Loop> loops;
  int floor = -1;
  int last_effect = -1;
  for (int at = 0; at < std::ssize(program.steps); ++at) {
    const Step& step = program.steps[at];
    if (collective_op(step) != nullptr) {
      Step::for_each_use(step, [&](ValueId id) { floor = std::max(floor, defined_at[id]); });
      places[at] = floor;
      last_effect = at;
    } else if (has_visible_effect(step)) {
      floor = last_effect = at;
    } else if (step.kind == StepKind::kLoopBegin) {
      loops.push_back({at, std::exchange(floor, at)});
    } else if (step.kind == StepKind::kLoopTest) {
      floor = at;
    } else if (step.kind == StepKind::kLoopEnd) {
      const Loop loop = loops.back();
      loops.pop_back();
      floor = last_effect > loop.begin ? at : loop.outer_floor;
      for (const ValueId id : program.steps[loop.begin].outputs) defined_at[id] = at;
    }
    for (const ValueId id : step.outputs) defined_at[id] = at;
  }
  return places;
}

}  // namespace

void split_collectives(Program& program) {
  if (std::none_of(program.steps.begin(), program.steps.end(), collective_op)) return;
  std::multimap<int, Step> starts;
  std::map<int, std::vector<ValueId>> handles;
  for (const auto& [at, place] : earliest_places(program)) {
    Step& start = starts.emplace(place, program.steps[at])->second;
    start.op = collective_op(start)->start;
    start.attrs.set("names", member_names(start));
    for (ValueId& id : start.outputs) id = program.add_value({.dtype = DType::kResource});
    handles[at] = start.outputs;
  }

  std::vector<Step> originals = std::exchange(program.steps, {});
  auto next = starts.begin();
  for (int at = 0; at < std::ssize(originals); ++at) {
    for (; next != starts.end() && next->first < at; ++next) {
      program.steps.push_back(std::move(next->second));
    }
    Step& step = originals[at];
    const CollectiveOp* collective = collective_op(step);
    if (collective == nullptr) {
      program.steps.push_back(std::move(step));
      continue;
    }
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      program.steps.push_back({.op = collective->finish,
                               .attrs = {{"T", program.values[step.outputs[i]].dtype}},
                               .node = step.node,
                               .inputs = {handles[at][i]},
                               .outputs = {step.outputs[i]},
                               .guard = step.guard});
    }
  }
}

}  // namespace suiro
