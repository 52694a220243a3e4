#include "exec/executor.h"

#include <new>
#include <stdexcept>

#include "core/compact.h"
#include "core/fail.h"
#include "exec/overtaker.h"
#include "exec/precedence.h"
#include "graph/evaluate.h"
#include "graph/user_ops.h"

namespace suiro {
namespace {

// A result of up to this many elements stays in its slot, to be written over next time.
constexpr std::int64_t kMaxKeptSize = 64;
constexpr std::size_t kStepsPerCheck = 16;

[[noreturn]] void blame(const Step& step, Code code, std::string_view message) {
  throw Error(code, fmt::format("{}: {}", describe(*step.node), message), step.node->name);
}

bool is_true(const Tensor& predicate, const Step& step) {
  if (predicate.size() != 1) [[unlikely]] {
    blame(step, Code::kInvalidArgument,
          fmt::format("the condition must be one bool, but has shape {}; reduce it with reduce_all "
                      "or reduce_any, or choose by element with where",
                      predicate.shape()));
  }
  return *static_cast<const bool*>(predicate.raw());
}

template <class T>
void set_scalar(Tensor& slot, T value) {
  if (!slot.is_unique()) slot = Tensor(dtype_of<T>(), {});
  *slot.data<T>() = value;
}

/// Later steps rely on what a rule said of partly known shapes, so a user's rule is held to it.
void check_user_rule(const Program& program, const Step& step, std::span<const ValueInfo> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (const ValueInfo* earlier : {&step.node->outputs[i], &program.values[step.outputs[i]]}) {
      require(earlier->shape.is_compatible_with(outputs[i].shape),
              "its shape rule gives {} for output {}, which was taken to be {} before the run; a "
              "rule must give kUnknown for a size that depends on an unknown one",
              outputs[i].shape, i, earlier->shape);
    }
  }
}

struct NoObserver {
  void before(const Step& /*step*/, const KernelContext::Call& /*call*/) {}
  void after(const Step& /*step*/, const KernelContext::Call& /*call*/) {}
};

}  // namespace

Executor::Executor(std::shared_ptr<const Plan> plan)
    : plan_(std::move(plan)), slots_(plan_->program.values.size()) {
  const Program& program = plan_->program;
  for (const Step& step : program.steps) {
    for (const ValueId id : step.inputs) inputs_.push_back(&value(id));
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const ValueInfo& known = program.values[step.outputs[i]];
      outputs_.push_back(&slots_[step.outputs[i]]);
      output_infos_.push_back({.dtype = known.dtype, .shape = known.shape});
      // No rule runs for these, so the kernel gets the shape that the graph declares.
      if (step.op != nullptr && step.op->takes_handles && step.op == step.node->op &&
          !known.shape.is_known()) {
        output_infos_.back().shape = step.node->outputs[i].shape;
      }
    }
  }

  instructions_.reserve(program.steps.size());
  std::span<const Tensor* const> inputs = inputs_;
  std::size_t first_output = 0;
  for (const Step& step : program.steps) {
    const StepPlan& step_plan = plan_->steps[instructions_.size()];
    const auto outputs = std::span(outputs_).subspan(first_output, step.outputs.size());
    const auto infos = std::span(output_infos_).subspan(first_output, step.outputs.size());
    Instruction& instruction = instructions_.emplace_back(
        Instruction{.kind = step.kind,
                    .is_guarded = !step.guard.empty(),
                    .call = {step.op, &step.attrs, inputs.first(step.inputs.size()), outputs,
                             infos.data(), step_plan.dying_inputs, step.state},
                    .releases = step_plan.releases,
                    .output_infos = infos.data()});
    inputs = inputs.subspan(step.inputs.size());
    first_output += step.outputs.size();
    if (step.kind != StepKind::kKernel) continue;
    instruction.is_watched = Overtaker::must_watch(*plan_, instructions_.size() - 1);
    if (instruction.is_watched && !overtaker_) overtaker_ = std::make_unique<Overtaker>(*plan_);
    instruction.kernel = step.op->kernel_function;
    instruction.shapes = step.op->takes_handles ? Shapes::kByKernel
                         : step.is_checked      ? Shapes::kFixed
                                                : Shapes::kByRule;
    instruction.has_work = instruction.shapes != Shapes::kFixed || needs_kernel(*step.op, infos);
  }
}

Executor::~Executor() = default;

const Tensor& Executor::value(ValueId id) const {
  return plan_->is_computed[id] ? slots_[id] : plan_->program.values[id].value;
}

bool Executor::holds(const Guard& guard, const Step& step) const {
  return std::all_of(guard.begin(), guard.end(), [&](Condition condition) {
    return is_true(value(condition.predicate), step) == condition.expected;
  });
}

Tensor Executor::take(const Instruction& instruction, std::size_t input) {
  const Tensor* source = instruction.call.inputs[input];
  const bool is_dying = input < 64 && (instruction.call.dying_inputs >> input & 1) != 0;
  if (is_dying) return std::move(slots_[source - slots_.data()]);
  return *source;
}

void Executor::release(std::span<const ValueId> ids) {
  for (const ValueId id : ids) {
    Tensor& slot = slots_[id];
    if (!slot.is_unique() || slot.buffer()->count > kMaxKeptSize || !is_plain(slot.dtype())) {
      slot.reset();
    }
  }
}

void Executor::apply_shape_rule(Instruction& instruction) {
  const KernelContext::Call& call = instruction.call;
  const std::span infos(instruction.output_infos, call.outputs.size());
  instruction.memo.forget();
  for (ValueInfo& info : infos) info.shape = Shape::unknown();
  ShapeContext context(*call.op, *call.attrs, call.inputs, infos);
  if (call.op->shape_rule != nullptr) call.op->shape_rule(context);
  if (call.op->trait<DefinedByUser>() != nullptr) {
    const Program& program = plan_->program;
    check_user_rule(program, program.steps[&instruction - instructions_.data()], infos);
  }
  instruction.has_work = needs_kernel(*call.op, infos);
  instruction.memo.remember(call.inputs, context.used_values());
}

void Executor::check_outputs(const Step& step) const {
  for (const ValueId id : step.outputs) {
    const ValueInfo& expected = plan_->program.values[id];
    if (expected.shape.has_rank() && expected.shape != slots_[id].shape() &&
        !expected.shape.is_compatible_with(slots_[id].shape())) {
      fail(Code::kAborted, "another thread changed its shape from {} to {} during this run",
           expected.shape, slots_[id].shape());
    }
  }
}

void Executor::run_kernel(std::size_t at) {
  Instruction& instruction = instructions_[at];
  try {
    if (instruction.shapes == Shapes::kByRule &&
        !instruction.memo.matches(instruction.call.inputs)) {
      apply_shape_rule(instruction);
    }
    KernelContext context(instruction.call);
    if (instruction.has_work) [[likely]] {
      instruction.kernel(context);
    } else {
      for (int i = 0; i < context.num_outputs(); ++i) context.allocate(i);
    }
    if (instruction.shapes == Shapes::kByKernel) check_outputs(plan_->program.steps[at]);
  } catch (const Error& error) {
    if (instruction.call.op->trait<HoldsSteps>() != nullptr && !error.node().empty()) throw;
    blame(plan_->program.steps[at], error.code(), error.what());
  } catch (const std::bad_alloc&) {
    blame(plan_->program.steps[at], Code::kResourceExhausted, "there is not enough memory");
  } catch (const std::length_error&) {
    blame(plan_->program.steps[at], Code::kResourceExhausted, "there is not enough memory");
  }
}

void Executor::merge(std::size_t at) {
  const Step& step = plan_->program.steps[at];
  const Instruction& instruction = instructions_[at];
  std::size_t chosen = 0;
  while (chosen < step.cases.size() && !holds(step.cases[chosen], step)) ++chosen;
  const bool found = chosen < step.cases.size();
  if (found) *instruction.call.outputs[0] = *instruction.call.inputs[chosen];
  set_scalar(*instruction.call.outputs[1], static_cast<std::int32_t>(chosen));
  set_scalar(*instruction.call.outputs[2], found);
}

void Executor::carry_variables(std::size_t at) {
  const Instruction& end = instructions_[at];
  const std::span variables = instructions_[plan_->steps[at].loop_begin].call.outputs;
  const auto is_dying = [&](std::size_t i) {
    return i < 64 && (end.call.dying_inputs >> i & 1) != 0;
  };
  // One variable's next value may be another's old one, so those are all read first.
  in_transit_.clear();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (!is_dying(i)) in_transit_.push_back(*end.call.inputs[i]);
  }
  auto copied = in_transit_.begin();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (is_dying(i)) {
      // The old value's buffer goes to the step that computes the next one.
      std::swap(*variables[i], slots_[end.call.inputs[i] - slots_.data()]);
    } else {
      *variables[i] = std::move(*copied++);
    }
  }
}

std::size_t Executor::leave_loop(std::size_t at) {
  const StepPlan& step = plan_->steps[at];
  release(plan_->steps[step.loop_begin].releases_after_loop);
  return step.loop_end;
}

template <bool kInOrder, class Observer>
[[gnu::always_inline]] inline std::size_t Executor::take_step(std::size_t at,
                                                              std::vector<Tensor>& results,
                                                              Observer& observer) {
  const std::vector<Step>& steps = plan_->program.steps;
  const Instruction& instruction = instructions_[at];
  const auto leave = [&]() -> std::size_t {
    return kInOrder ? leave_loop(at) : plan_->steps[at].loop_end;
  };
  if (instruction.is_guarded && !holds(steps[at].guard, steps[at])) {
    if (instruction.kind == StepKind::kResult) {
      blame(steps[at], Code::kInvalidArgument,
            "it has no value, because it is in a branch that was not taken");
    }
    if (instruction.kind == StepKind::kLoopEnd || instruction.kind == StepKind::kLoopTest) {
      blame(steps[at], Code::kInvalidArgument, "the loop needs a value of an untaken branch");
    }
    if (kInOrder) release(instruction.releases);
    return instruction.kind == StepKind::kLoopBegin ? leave() : at;
  }
  std::size_t last = at;
  observer.before(steps[at], instruction.call);
  switch (instruction.kind) {
    case StepKind::kKernel:
      run_kernel(at);
      break;
    case StepKind::kMerge:
      merge(at);
      break;
    case StepKind::kLoopBegin:
      for (std::size_t i = 0; i < instruction.call.inputs.size(); ++i) {
        *instruction.call.outputs[i] = take(instruction, i);
      }
      break;
    case StepKind::kLoopTest:
      if (!is_true(*instruction.call.inputs[0], steps[at])) last = leave();
      break;
    case StepKind::kLoopEnd:
      carry_variables(at);
      last = plan_->steps[at].loop_begin;
      break;
    case StepKind::kResult: {
      Tensor result = take(instruction, 0);
      const bool is_own = result.is_unique() && !is_small_view(result);
      results.push_back(is_own ? std::move(result) : result.clone());
      break;
    }
  }
  observer.after(steps[at], instruction.call);
  if (kInOrder) release(instruction.releases);
  return last;
}

template <class Observer>
[[gnu::noinline]] bool Executor::take_watched_step(std::size_t at, std::vector<Tensor>& results,
                                                   Observer& observer) {
  const auto take_any = [&](std::size_t step, std::uint64_t dying_inputs, bool is_caller) {
    instructions_[step].call.dying_inputs = dying_inputs;
    // Observers belong to the caller's thread, and count on seeing loops whole and one at a time.
    NoObserver none;
    const std::size_t last = is_caller && plan_->steps[step].loop_begin < 0
                                 ? take_step<false>(step, results, observer)
                                 : take_step<false>(step, results, none);
    instructions_[step].call.dying_inputs = plan_->steps[step].dying_inputs;
    return last;
  };
  const auto release_any = [&](std::span<const ValueId> ids) { release(ids); };
  if (overtaker_->take(at, {take_any, release_any})) return true;
  release(instructions_[at].releases);
  return false;
}

template <class Observer>
void Executor::run_steps(Watch& watch, std::vector<Tensor>& results, Observer& observer) {
  release(plan_->unread_feeds);
  for (std::size_t at = 0; at < instructions_.size(); ++at) {
    if (at % kStepsPerCheck == kStepsPerCheck - 1) watch.check();
    if (instructions_[at].is_watched) [[unlikely]] {
      if (take_watched_step(at, results, observer)) return;
      continue;
    }
    const std::size_t last = take_step<true>(at, results, observer);
    if (last < at) watch.check();
    at = last;
  }
}

void Executor::run(Watch& watch, std::vector<Tensor>& results) {
  NoObserver none;
  run_steps(watch, results, none);
}

void Executor::run(Watch& watch, std::vector<Tensor>& results, StepObserver& observer) {
  run_steps(watch, results, observer);
}

}  // namespace suiro
