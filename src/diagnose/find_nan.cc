// Each value of a run is scanned once, and one that is not finite is marked with its origin. Marks
// follow values through branches, loops, stacks and TensorArrays.
#include "suiro/find_nan.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "diagnose/nan_report.h"
#include "ops/math/elementwise.h"
#include "ops/state/variable_cell.h"
#include "session/run_plan.h"

namespace suiro::diagnose {
namespace {

using Call = KernelContext::Call;
using Kind = Origin::Kind;

VariableCell* variable_behind(const Tensor& handle) {
  return dynamic_cast<VariableCell*>(resource_of(handle));
}

bool works_by_element(const Step& step) {
  const auto* op = step.op->trait<ElementwiseOp>();
  return op != nullptr ? op->applies == nullptr || op->applies(step.attrs)
                       : step.op->trait<ConvertsType>() != nullptr;
}

/// Of two marks that could explain a value, the one to blame: the worse kind, and then the older.
const Mark& likelier(const Mark& a, const Mark& b) {
  if (!a.origin || !b.origin) return a.origin ? a : b;
  if (a.origin->kind != b.origin->kind) return a.origin->kind > b.origin->kind ? a : b;
  return a.origin->time <= b.origin->time ? a : b;
}

bool is_all_nan(const Tensor& value) {
  for (std::int64_t i = 0; i < value.size(); ++i) {
    if (health_at(value, i) != Health::kNan) return false;
  }
  return true;
}

class NanObserver final : public StepObserver {
 public:
  NanObserver(const Program& program, bool harmful_only, bool is_function)
      : program_(program),
        harmful_only_(harmful_only),
        is_function_(is_function),
        marks_(program.values.size()) {}

  void before(const Step& step, const Call& call) override {
    switch (step.kind) {
      case StepKind::kKernel:
        hold_operands(step, call);
        break;
      case StepKind::kLoopBegin:
        loops_.push_back({&step, 0});
        carry(step, call);
        break;
      case StepKind::kLoopEnd:
        ++loops_.back().iteration;
        carry(step, call);
        break;
      case StepKind::kLoopTest:
        if (call.inputs[0]->size() == 1 && !call.inputs[0]->item<bool>()) loops_.pop_back();
        break;
      case StepKind::kResult:
        check_escape(mark_of(step.inputs[0], *call.inputs[0]),
                     fmt::format("the result '{}'", step.node->name));
        break;
      case StepKind::kMerge:
        break;
    }
  }

  void after(const Step& step, const Call& call) override {
    if (step.kind == StepKind::kMerge) {
      const auto chosen = call.outputs[1]->item<std::int32_t>();
      const bool found = chosen < std::ssize(step.inputs);
      marks_[step.outputs[0]] = found ? mark_of(step.inputs[chosen], *call.inputs[chosen]) : Mark{};
    } else if (step.kind == StepKind::kKernel) {
      for (std::size_t i = 0; i < step.outputs.size(); ++i) {
        marks_[step.outputs[i]] = judge(step, call, *call.outputs[i]);
      }
      if (step.op->effect == Effect::kWrites) check_variables(step, call);
      mark_containers(call);
      operands_.clear();
    }
  }

 private:
  struct OpenLoop {
    const Step* begin;
    std::int64_t iteration;
  };

  /// Feeds and constants are scanned when they are first read.
  const Mark& mark_of(ValueId id, const Tensor& value) {
    std::optional<Mark>& mark = marks_[id];
    if (mark) return *mark;
    const Health health = health_of(value);
    const detail::Node* source = program_.source_of(id);
    if (health == Health::kFinite || source == nullptr) return mark.emplace();
    const bool is_fed = std::count(program_.feeds.begin(), program_.feeds.end(), id) > 0;
    return mark.emplace(from_outside(*source, value, health, is_fed));
  }

  Mark from_outside(const detail::Node& source, const Tensor& value, Health health, bool is_fed) {
    const bool is_written_out = !is_fed && source.op->role == Role::kConstant && is_all_nan(value);
    const bool is_deliberate = health == Health::kInfinite || is_written_out;
    return {health, std::make_shared<Origin>(
                        Origin{.kind = is_deliberate ? Kind::kDeliberate : Kind::kBroughtIn,
                               .time = clock_++,
                               .node = &source,
                               .is_fed = is_fed,
                               .result = value})};
  }

  /// Marks a loop's variables as the inputs of `step`.
  void carry(const Step& step, const Call& call) {
    std::vector<Mark> next;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      next.push_back(mark_of(step.inputs[i], *call.inputs[i]));
    }
    for (std::size_t i = 0; i < next.size(); ++i) {
      marks_[loops_.back().begin->outputs[i]] = std::move(next[i]);
    }
  }

  /// Holding a value keeps the step from changing it in place.
  void hold_operands(const Step& step, const Call& call) {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const Tensor& input = *call.inputs[i];
      Operand& operand = operands_.emplace_back();
      if (input.dtype() != DType::kResource) {
        operand = {input, mark_of(step.inputs[i], input)};
      } else if (const VariableCell* variable = variable_behind(input); variable == nullptr) {
        const auto found = containers_.find(resource_of(input));
        if (found != containers_.end()) operand.mark = found->second;
      } else if (step.op->effect == Effect::kWrites && has_fractions(variable->dtype()) &&
                 variable->is_initialized()) {
        operand.value = variable->read();
      }
    }
  }

  const detail::Node& variable_node(const Step& step, std::size_t input) const {
    const detail::Node* source = program_.source_of(step.inputs[input]);
    return source != nullptr ? *source : *step.node;
  }

  void check_variables(const Step& step, const Call& call) {
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const VariableCell* variable = variable_behind(*call.inputs[i]);
      if (variable == nullptr || !has_fractions(variable->dtype())) continue;
      const Tensor value = variable->read();
      if (health_of(value) == Health::kFinite) continue;
      mark_old_values(step, call);
      check_escape(judge(step, call, value, variable->name()),
                   fmt::format("the variable '{}'", variable->name()));
    }
  }

  /// Variables are scanned before a write only if it turns out to matter.
  void mark_old_values(const Step& step, const Call& call) {
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      Operand& operand = operands_[i];
      if (call.inputs[i]->dtype() != DType::kResource || operand.mark.origin) continue;
      if (const Health health = health_of(operand.value); health != Health::kFinite) {
        operand.mark = from_outside(variable_node(step, i), operand.value, health, false);
      }
    }
  }

  /// What goes into a stack, a TensorArray or a list may come out of it.
  void mark_containers(const Call& call) {
    Mark worst;
    for (const Operand& operand : operands_) {
      const Health health = std::max(worst.health, operand.mark.health);
      worst = {health, likelier(worst, operand.mark).origin};
    }
    if (!worst.origin && containers_.empty()) return;
    const bool takes_handle = std::any_of(call.inputs.begin(), call.inputs.end(), [](auto* input) {
      return input->dtype() == DType::kResource;
    });
    const auto mark = [&](const Tensor* handle) {
      if (handle->dtype() != DType::kResource) return;
      // A new container may have the address of one that is gone.
      if (worst.origin || !takes_handle) containers_[resource_of(*handle)] = worst;
    };
    std::for_each(call.inputs.begin(), call.inputs.end(), mark);
    std::for_each(call.outputs.begin(), call.outputs.end(), mark);
  }

  /// The first element of `result` that is worse than those it was computed from, or -1.
  std::int64_t first_made_element(const Tensor& result) const {
    for (std::int64_t i = 0; i < result.size(); ++i) {
      const Health health = health_at(result, i);
      const auto explains = [&](const Operand& operand) {
        const Tensor& value = operand.value;
        return operand.mark.health >= health &&
               health_at(value, broadcast_index(value.shape(), result.shape(), i)) >= health;
      };
      if (health != Health::kFinite && std::none_of(operands_.begin(), operands_.end(), explains)) {
        return i;
      }
    }
    return -1;
  }

  /// The operand that best explains why `result` has `health`; no origin if none can.
  Mark inherited_mark(const Tensor& result, Health health) const {
    std::int64_t first = 0;
    while (health_at(result, first) != health) ++first;
    Mark anywhere;
    Mark in_same_place;
    for (const Operand& operand : operands_) {
      // An infinity that an op made is also the cause of any NaN that is made from it.
      const bool is_made = operand.mark.origin && operand.mark.origin->kind == Kind::kMade;
      if (operand.mark.health < health && !is_made) continue;
      anywhere = likelier(anywhere, operand.mark);
      if (operand.value && operand.value.shape() == result.shape() &&
          health_at(operand.value, first) != Health::kFinite) {
        in_same_place = likelier(in_same_place, operand.mark);
      }
    }
    return {health, in_same_place.origin ? in_same_place.origin : anywhere.origin};
  }

  /// The mark of what `step` has computed, or written to `variable`.
  Mark judge(const Step& step, const Call& call, const Tensor& result,
             const std::string& variable = {}) {
    const Health health = health_of(result);
    if (health == Health::kFinite) return {};
    const std::int64_t element = works_by_element(step) ? first_made_element(result) : -1;
    const auto is_finite_there = [&](const Operand& operand) {
      const Tensor& value = operand.value;
      return health_at(value, broadcast_index(value.shape(), result.shape(), element)) ==
             Health::kFinite;
    };
    if (element < 0 || !std::all_of(operands_.begin(), operands_.end(), is_finite_there)) {
      Mark mark = inherited_mark(result, health);
      if (mark.origin && (element < 0 || mark.origin->kind == Kind::kMade)) return mark;
    }

    if (step.op->effect == Effect::kReads && variable_behind(*call.inputs[0]) != nullptr) {
      return from_outside(variable_node(step, 0), result, health, false);
    }
    const bool has_numbers = std::any_of(operands_.begin(), operands_.end(), [](auto& operand) {
      return has_fractions(operand.value.dtype());
    });
    const bool parses = std::any_of(operands_.begin(), operands_.end(), [](auto& operand) {
      return operand.value.dtype() == DType::kString;
    });
    if (step.op->effect == Effect::kStateful || parses || (!has_numbers && element < 0)) {
      return from_outside(*step.node, result, health, false);
    }

    auto origin = std::make_shared<Origin>(Origin{.time = clock_++,
                                                  .node = step.node,
                                                  .step = &step,
                                                  .operands = operands_,
                                                  .result = result,
                                                  .variable = variable,
                                                  .element = element});
    for (const OpenLoop& loop : loops_) origin->iterations.push_back(loop.iteration);
    if (!harmful_only_ || !variable.empty()) report(*origin);
    // Origins must not keep each other alive, in a chain as long as a loop.
    for (Operand& operand : origin->operands) {
      if (operand.mark.origin && operand.mark.origin->kind == Kind::kMade) operand.mark.origin = {};
    }
    return {health, std::move(origin)};
  }

  void check_escape(const Mark& mark, const std::string& destination) const {
    if (!mark.origin || mark.origin->kind == Kind::kDeliberate) return;
    // What a dataset yields is judged by the run that takes it.
    if (is_function_ && mark.origin->kind == Kind::kBroughtIn) return;
    report(*mark.origin, destination);
  }

  const Program& program_;
  bool harmful_only_;
  bool is_function_;
  /// By value; empty for one that has not been scanned.
  std::vector<std::optional<Mark>> marks_;
  std::unordered_map<const Resource*, Mark> containers_;
  std::vector<OpenLoop> loops_;
  /// Those of the step that is running.
  std::vector<Operand> operands_;
  std::int64_t clock_ = 0;
};

class NanInstrument final : public Instrument {
 public:
  explicit NanInstrument(bool harmful_only) : harmful_only_(harmful_only) {}

  bool needs_generic_plan() const override { return true; }

  std::unique_ptr<StepObserver> observe(const RunRequest& run,
                                        const std::shared_ptr<const Plan>& plan,
                                        std::chrono::steady_clock::time_point /*start*/) override {
    return std::make_unique<NanObserver>(plan->program, harmful_only_, run.is_function);
  }

 private:
  bool harmful_only_;
};

}  // namespace
}  // namespace suiro::diagnose

namespace suiro {

NanFinder::NanFinder(const NanFinderOptions& options)
    : instrument_(std::make_shared<diagnose::NanInstrument>(options.harmful_only)) {
  install(instrument_);
}

NanFinder::~NanFinder() { uninstall(*instrument_); }

}  // namespace suiro
