#include "exec/program.h"

#include <array>

#include "core/fail.h"

namespace suiro {

std::string Program::to_string() const {
  constexpr std::array kKindNames = {"", "merge", "loop", "while", "repeat", "result"};
  const auto list = [&](const std::vector<ValueId>& ids, bool with_shapes) {
    std::string text;
    for (const ValueId id : ids) {
      text += fmt::format("{}%{}", text.empty() ? "" : ", ", id);
      if (with_shapes && values[id].shape.has_rank()) text += values[id].shape.to_string();
    }
    return text;
  };
  std::string text;
  std::size_t depth = 0;
  for (const Step& step : steps) {
    text.append(2 * depth, ' ');
    if (!step.outputs.empty()) text += list(step.outputs, true) + " = ";
    text +=
        step.kind == StepKind::kKernel ? step.op->type : kKindNames[static_cast<int>(step.kind)];
    text += "(" + list(step.inputs, false) + ")";
    for (const Condition condition : step.guard) {
      text += fmt::format(" {} %{}", condition.expected ? "if" : "unless", condition.predicate);
    }
    text += "  # " + step.node->name + "\n";
    if (step.kind == StepKind::kLoopBegin) ++depth;
    if (step.kind == StepKind::kLoopEnd) --depth;
  }
  return text;
}

}  // namespace suiro
