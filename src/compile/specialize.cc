#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "compile/editing.h"
#include "compile/passes.h"
#include "core/shape_math.h"
#include "ops/state/container.h"
#include "ops/state/variable_cell.h"
#include "suiro/error.h"

namespace suiro {
namespace {

// Folding trades the plan's memory for time. These bound what it may add, in bytes.
constexpr std::int64_t kAlwaysFolded = 1024;
constexpr std::int64_t kMaxFoldedGrowth = std::int64_t{1} << 20;
constexpr std::int64_t kFoldingBudget = std::int64_t{128} << 20;

constexpr ValueId kNoOrigin = -1;

/// What is certain of everything that is put in one stack or TensorArray.
struct Contents {
  ValueInfo element;
  ValueId origin = kNoOrigin;  ///< If the elements are handles of one container.
};

struct Container {
  std::optional<Contents> contents;
  /// Its handle goes where it cannot be followed, so anything may be put in it.
  bool has_escaped = false;
};

class Specializer {
 public:
  explicit Specializer(Program& program)
      : program_(program), values_(program.values), origins_(values_.size(), kNoOrigin) {
    assume_variable_shapes();
    visit_from(0);
    for (Step& step : program_.steps) {
      if (step.op == nullptr || step.op->trait<ContainerOp>() == nullptr) continue;
      const ValueId origin = origins_[creates_container(step) ? step.outputs[0] : step.inputs[0]];
      if (origin != kNoOrigin && !containers_[origin].has_escaped) step.container = origin;
    }
  }

 private:
  static bool creates_container(const Step& step) {
    return step.op->trait<ContainerOp>()->action == ContainerOp::Action::kCreate;
  }

  void assume_variable_shapes() {
    std::unordered_set<const Resource*> reshaped;
    for (const Step& step : program_.steps) {
      const Attr* validates = step.attrs.find("validate_shape");
      if (validates != nullptr && !validates->as<bool>() && step.op->inputs[0].is_ref) {
        reshaped.insert(resource_of(values_[step.inputs[0]].value));
      }
    }
    for (ValueInfo& value : values_) {
      const auto* cell = dynamic_cast<const VariableCell*>(resource_of(value.value));
      if (cell == nullptr || reshaped.contains(cell)) continue;
      const Shape& declared = cell->declared_shape();
      if (declared.is_known() && declared.is_compatible_with(cell->shape())) {
        value.held_shape = declared;
      }
    }
  }

  /// Visits steps up to the end of the program or of the enclosing loop, and returns that place.
  std::size_t visit_from(std::size_t at) {
    for (; at < program_.steps.size(); ++at) {
      Step& step = program_.steps[at];
      if (step.kind == StepKind::kLoopEnd) break;
      if (step.kind == StepKind::kKernel) visit_kernel(step);
      if (step.kind == StepKind::kMerge) visit_merge(step);
      if (step.kind == StepKind::kLoopBegin) at = visit_loop(at);
    }
    return at;
  }

  /// Assumes that the variables keep their first shapes, and tries again with less until it is so.
  std::size_t visit_loop(std::size_t begin) {
    const Step& head = program_.steps[begin];
    const bool is_first_visit = loops_visited_.insert(begin).second;
    for (std::size_t i = 0; i < head.inputs.size(); ++i) {
      Shape& shape = values_[head.outputs[i]].shape;
      if (is_first_visit) shape = values_[head.inputs[i]].shape;
      widen(shape, values_[head.inputs[i]].shape);
    }
    for (;;) {
      const int widenings_before = widenings_;
      const std::size_t end = visit_from(begin + 1);
      for (std::size_t i = 0; i < head.inputs.size(); ++i) {
        const ValueId next = program_.steps[end].inputs[i];
        widen(values_[head.outputs[i]].shape, values_[next].shape);
        escape(origins_[head.inputs[i]]);
        escape(origins_[next]);
      }
      if (widenings_ == widenings_before) return end;
    }
  }

  void widen(Shape& shape, const Shape& other) {
    Shape common = common_shape(shape, other);
    if (common != shape) ++widenings_;
    shape = std::move(common);
  }

  void escape(ValueId origin) {
    if (origin == kNoOrigin) return;
    Container& container = containers_[origin];
    if (std::exchange(container.has_escaped, true)) return;
    ++widenings_;
    if (container.contents) escape(container.contents->origin);
  }

  bool is_ruled_out(const Guard& guard) const {
    return std::any_of(guard.begin(), guard.end(),
                       [&](Condition c) { return outcome(program_, c) == false; });
  }

  void visit_merge(const Step& step) {
    std::optional<Shape> shape;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      escape(origins_[step.inputs[i]]);
      const Shape& own = values_[step.inputs[i]].shape;
      if (!is_ruled_out(step.cases[i])) shape = shape ? common_shape(*shape, own) : own;
    }
    values_[step.outputs[0]].shape = shape.value_or(Shape::unknown());
    values_[step.outputs[1]].shape = values_[step.outputs[2]].shape = {};
  }

  void visit_kernel(Step& step) {
    std::vector<ValueInfo> outputs(step.outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i].dtype = values_[step.outputs[i]].dtype;
    const ContainerOp* container_op = step.op->trait<ContainerOp>();
    const Contents* contents = container_op != nullptr ? contents_for(step) : nullptr;
    // Rules describe a ref input as the variable itself, which here is a handle.
    const bool takes_ref = !step.op->inputs.empty() && step.op->inputs[0].is_ref;
    step.is_checked = !takes_ref && !is_ruled_out(step.guard) && infer(step, contents, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      values_[step.outputs[i]] = std::move(outputs[i]);
    if (container_op != nullptr) {
      follow_container(step, *container_op, contents);
    } else if (!step.op->takes_handles) {
      for (const ValueId input : step.inputs) escape(origins_[input]);
    }
  }

  /// Fills in `outputs`, and returns whether a run need not apply the shape rule.
  bool infer(const Step& step, const Contents* contents, std::vector<ValueInfo>& outputs) {
    std::vector<const ValueInfo*> inputs(step.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = &values_[step.inputs[i]];
    ValueInfo handle;
    if (contents != nullptr) {
      handle = *inputs[0];
      handle.held_shape = contents->element.shape;
      inputs[0] = &handle;
    }
    try {
      const bool is_checked = infer_shapes(*step.op, step.attrs, inputs, outputs);
      if (is_worth_folding(inputs, outputs)) infer_values(*step.op, step.attrs, inputs, outputs);
      return is_checked && std::all_of(outputs.begin(), outputs.end(), [](const ValueInfo& output) {
               return output.shape.size() != kUnknown;
             });
    } catch (const Error&) {
      // The run will report it, if it gets this far.
      for (ValueInfo& output : outputs) output = {.dtype = output.dtype};
      return false;
    }
  }

  bool is_worth_folding(const std::vector<const ValueInfo*>& inputs,
                        const std::vector<ValueInfo>& outputs) {
    const auto bytes_of = [](const ValueInfo& info) {
      return multiply_dims(info.shape.size(), static_cast<std::int64_t>(size_of(info.dtype)));
    };
    std::int64_t bytes = 0;
    for (const ValueInfo& output : outputs) bytes = add_dims(bytes, bytes_of(output));
    if (bytes == kUnknown) {
      // Only the kernel can tell the shape, as for the axes that a gradient must sum over.
      return std::all_of(inputs.begin(), inputs.end(), [&](const ValueInfo* input) {
        return has_value(*input) && bytes_of(*input) <= kAlwaysFolded;
      });
    }
    if (bytes <= kAlwaysFolded) return true;
    std::int64_t growth = bytes;
    for (const ValueInfo* input : inputs) {
      if (!has_value(*input)) return false;
      growth -= bytes_of(*input);
    }
    if (growth > kMaxFoldedGrowth || bytes > kFoldingBudget - bytes_folded_) return false;
    bytes_folded_ += bytes;
    return true;
  }

  const Contents* contents_for(const Step& step) {
    if (creates_container(step) || origins_[step.inputs[0]] == kNoOrigin) return nullptr;
    const Container& container = containers_[origins_[step.inputs[0]]];
    return container.contents && !container.has_escaped ? &*container.contents : nullptr;
  }

  void follow_container(const Step& step, const ContainerOp& op, const Contents* contents) {
    using enum ContainerOp::Action;
    if (op.action == kCreate) {
      origins_[step.outputs[0]] = step.outputs[0];
    } else if (op.action == kOpenGradient) {
      origins_[step.outputs[0]] = origins_[step.inputs[0]];
    } else if (op.action == kPop) {
      if (contents != nullptr) values_[step.outputs[0]] = contents->element;
      origins_[step.outputs[0]] = contents != nullptr ? contents->origin : kNoOrigin;
    } else if (op.action != kRead) {
      Contents stored{values_[step.inputs[op.value]], origins_[step.inputs[op.value]]};
      const Shape whole = stored.element.shape;
      if (op.action != kPush) {
        escape(std::exchange(stored.origin, kNoOrigin));
        stored.element = {.dtype = stored.element.dtype};
      }
      if (op.action == kStore) stored.element.shape = whole;
      if (op.action == kStoreRows && whole.rank() > 0) {
        stored.element.shape = whole.slice(1, whole.rank());
      }
      store(origins_[step.inputs[0]], std::move(stored));
    }
  }

  void store(ValueId origin, Contents stored) {
    if (origin == kNoOrigin || containers_[origin].has_escaped) escape(stored.origin);
    if (origin == kNoOrigin) return;
    std::optional<Contents>& contents = containers_[origin].contents;
    if (!contents) {
      contents = std::move(stored);
      return;
    }
    ValueInfo& element = contents->element;
    widen(element.shape, stored.element.shape);
    widen(element.held_shape, stored.element.held_shape);
    if (element.value && !identical(element.value, stored.element.value)) {
      element.value.reset();
      element.is_partial = false;
      ++widenings_;
    }
    if (contents->origin != stored.origin) {
      escape(std::exchange(contents->origin, kNoOrigin));
      escape(stored.origin);
    }
  }

  Program& program_;
  std::vector<ValueInfo>& values_;
  /// For a container's handle, the handle that its creation gave.
  std::vector<ValueId> origins_;
  std::unordered_map<ValueId, Container> containers_;
  std::unordered_set<std::size_t> loops_visited_;
  /// Counts the times that an assumption had to be weakened.
  int widenings_ = 0;
  std::int64_t bytes_folded_ = 0;
};

}  // namespace

void specialize(Program& program) { const Specializer pass(program); }

}  // namespace suiro
