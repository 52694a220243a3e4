#include "exec/program.h"

#include <array>

#include "core/fail.h"

namespace suiro {
namespace {

constexpr std::int64_t kMaxShownElements = 6;

class ProgramPrinter {
 public:
  explicit ProgramPrinter(const Program& program) : program_(program) {}

  std::string print() const {
    std::string text;
    for (const ValueId id : program_.feeds) {
      text += fmt::format("{} = feed '{}'\n", definition(id), program_.source_of(id)->name);
    }
    std::size_t depth = 0;
    for (const Step& step : program_.steps) {
      text.append(2 * depth, ' ');
      text += fmt::format("{}  # {}\n", statement(step), comment(step));
      if (step.kind == StepKind::kLoopBegin) ++depth;
      if (step.kind == StepKind::kLoopEnd) --depth;
    }
    return text;
  }

 private:
  using Show = std::string (ProgramPrinter::*)(ValueId) const;

  std::string definition(ValueId id) const {
    const ValueInfo& info = program_.values[id];
    return fmt::format("%{} {}{}", id, info.dtype,
                       info.shape.has_rank() ? info.shape.to_string() : "");
  }

  std::string use(ValueId id) const {
    const Tensor& constant = program_.values[id].value;
    if (constant && constant.rank() <= 1 && constant.size() <= kMaxShownElements &&
        is_plain(constant.dtype()) && !is_complex(constant.dtype())) {
      return constant.to_string();
    }
    const detail::Node* source = program_.source_of(id);
    if (constant && source != nullptr && source->op->role == Role::kVariable) {
      return fmt::format("'{}'", source->name);
    }
    const bool is_array = constant && constant.rank() > 0;
    return fmt::format("%{}{}", id, is_array ? constant.shape().to_string() : "");
  }

  std::string list(const std::vector<ValueId>& ids, Show show) const {
    std::string text;
    for (const ValueId id : ids) text += (text.empty() ? "" : ", ") + (this->*show)(id);
    return text;
  }

  std::string statement(const Step& step) const {
    constexpr std::array kKindNames = {"", "merge", "loop", "while", "repeat", "result"};
    std::string text = list(step.outputs, &ProgramPrinter::definition);
    if (!text.empty()) text += " = ";
    text +=
        step.kind == StepKind::kKernel ? step.op->type : kKindNames[static_cast<int>(step.kind)];
    text += "(" + list(step.inputs, &ProgramPrinter::use) + ")";
    for (const Condition condition : step.guard) {
      text += fmt::format(" {} %{}", condition.expected ? "if" : "unless", condition.predicate);
    }
    return text;
  }

  static std::string comment(const Step& step) {
    std::string text = step.node->name;
    const std::string line = detail::describe(forward_node(*step.node).location);
    if (!line.empty()) text += ", " + line;
    for (const StepPart& part : step.parts) {
      text += (&part == step.parts.data() ? ": " : " + ") + part.op->type;
    }
    return text;
  }

  const Program& program_;
};

}  // namespace

const detail::Node* Program::source_of(ValueId id) const {
  const auto found = std::partition_point(sources.begin(), sources.end(),
                                          [&](const auto& source) { return source.first < id; });
  return found != sources.end() && found->first == id ? found->second : nullptr;
}

std::string Program::to_string() const { return ProgramPrinter(*this).print(); }

}  // namespace suiro
