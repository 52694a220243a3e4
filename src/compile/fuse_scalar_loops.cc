#include <cstring>
#include <unordered_map>

#include "compile/editing.h"
#include "compile/fused_step.h"
#include "compile/passes.h"
#include "core/memory.h"
#include "exec/current_run.h"
#include "kernels/scalar_machine.h"
#include "ops/math/elementwise.h"

namespace suiro {
namespace {

using kernels::Cell;
using kernels::ScalarMachine;
using Steps = std::span<const Step>;

constexpr int kRepeatsPerCheck = 4096;

struct ScalarLoop final : Resource {
  ScalarMachine machine;
  int cell_count = 0;
  std::vector<int> input_cells;
  std::vector<int> output_cells;
};

/// The last input is the handle of a ScalarLoop.
void run_scalar_loop(KernelContext& c) {
  const auto& loop = *static_cast<const ScalarLoop*>(resource_of(c.input(c.num_inputs() - 1)));
  const Scratch<Cell> cells(loop.cell_count);
  for (int i = 0; i < c.num_inputs() - 1; ++i) {
    // A value of a branch that was not taken is no tensor, and will not be read.
    if (c.input(i))
      std::memcpy(&cells[loop.input_cells[i]], c.input(i).raw(), c.input(i).byte_size());
  }
  for (int place = 0; place != ScalarMachine::kStopped; CurrentRun::watch().check()) {
    place = loop.machine.run(cells.data(), place, kRepeatsPerCheck);
  }
  for (int i = 0; i < c.num_outputs(); ++i) {
    Tensor& output = c.allocate(i);
    std::memcpy(output.raw(), &cells[loop.output_cells[i]], output.byte_size());
  }
}

const OpDef& scalar_loop_op() {
  static const auto* const op = new OpDef{
      .type = "ScalarLoop", .kernel_function = run_scalar_loop, .effect = Effect::kStateful};
  return *op;
}

/// The steps of the loop that begins `steps`.
Steps whole_loop(Steps steps) {
  std::size_t count = 0;
  int depth = 0;
  do {
    depth += steps[count].kind == StepKind::kLoopBegin ? 1 : 0;
    depth -= steps[count++].kind == StepKind::kLoopEnd ? 1 : 0;
  } while (depth > 0);
  return steps.first(count);
}

bool is_scalar_loop(const Program& program, Steps loop) {
  bool fits = true;
  const auto check = [&](ValueId id) {
    const ValueInfo& info = program.values[id];
    fits = fits && is_fusable(info.dtype) && info.shape.is_known() &&
           std::all_of(info.shape.begin(), info.shape.end(), [](std::int64_t n) { return n == 1; });
  };
  std::vector<const Guard*> open;
  for (const Step& step : loop) {
    Step::for_each_use(step, check);
    std::for_each(step.outputs.begin(), step.outputs.end(), check);
    if (step.kind == StepKind::kKernel) fits = fits && fused_cost(program, step) > 0;
    if (step.kind == StepKind::kLoopBegin) open.push_back(&step.guard);
    if (step.kind == StepKind::kLoopTest || step.kind == StepKind::kLoopEnd) {
      fits = fits && implies(*open.back(), step.guard);
    }
    if (step.kind == StepKind::kLoopEnd) open.pop_back();
    if (!fits) return false;
  }
  return true;
}

class Assembler {
 public:
  Assembler(Program& program, const std::vector<int>& uses)
      : program_(program),
        uses_(uses),
        loop_(std::make_shared<ScalarLoop>()),
        machine_(loop_->machine) {}

  Step assemble(Steps loop) {
    const Step& begin = loop.front();
    add_loop(loop);
    machine_.stop();
    for (const ValueId variable : begin.outputs) loop_->output_cells.push_back(cell_of(variable));
    inputs_.push_back(program_.add_constant(make_handle(loop_)));
    return {.op = &scalar_loop_op(),
            .node = begin.node,
            .inputs = inputs_,
            .outputs = begin.outputs,
            .guard = begin.guard,
            .is_checked = true};
  }

 private:
  DType dtype_of(ValueId id) const { return program_.values[id].dtype; }

  int define(ValueId id) {
    const auto [entry, is_new] = cells_.try_emplace(id, loop_->cell_count);
    if (is_new) ++loop_->cell_count;
    return entry->second;
  }

  /// A value that the loop has not defined becomes an input.
  int cell_of(ValueId id) {
    if (!cells_.contains(id)) {
      inputs_.push_back(id);
      loop_->input_cells.push_back(define(id));
    }
    return cells_[id];
  }

  int constant(const Tensor& value) { return cell_of(program_.add_constant(value)); }

  /// Adds what `body` adds, to run only if `guard` holds. `given` is known to.
  template <class Body>
  void guarded(const Guard& guard, const Guard& given, const Body& body) {
    std::vector<int> skips;
    for (const Condition condition : guard) {
      if (contains(given, condition)) continue;
      skips.push_back(machine_.jump_if(cell_of(condition.predicate), !condition.expected));
    }
    body();
    for (const int skip : skips) machine_.land(skip);
  }

  /// Computes a variable's next value in its own cell, if the old one is not needed after that.
  void share_cells(Steps loop) {
    const Step& end = loop.back();
    std::unordered_map<ValueId, std::size_t> last_read;
    std::unordered_map<ValueId, std::size_t> computed_at;
    for (std::size_t at = 1; at < loop.size(); ++at) {
      const Step& step = loop[at];
      Step::for_each_use(step, [&](ValueId id) { last_read[id] = at; });
      if (step.kind == StepKind::kLoopTest) computed_at.clear();
      if (step.kind == StepKind::kKernel && step.inputs.size() <= 2)
        computed_at[step.outputs[0]] = at;
    }
    for (std::size_t i = 0; i < end.inputs.size(); ++i) {
      const ValueId variable = loop.front().outputs[i];
      const auto next = computed_at.find(end.inputs[i]);
      if (next != computed_at.end() && last_read[variable] <= next->second) {
        cells_.try_emplace(end.inputs[i], cell_of(variable));
      }
    }
  }

  void add_loop(Steps loop) {
    const Step& begin = loop.front();
    for (std::size_t i = 0; i < begin.inputs.size(); ++i) {
      machine_.move(dtype_of(begin.inputs[i]), cell_of(begin.inputs[i]), define(begin.outputs[i]));
    }
    share_cells(loop);
    const int start = machine_.size();
    int exit = 0;
    for (std::size_t at = 1; at + 1 < loop.size(); ++at) {
      const Step& step = loop[at];
      guarded(step.guard, begin.guard, [&] {
        if (step.kind == StepKind::kKernel) add_kernel(step);
        if (step.kind == StepKind::kMerge) add_merge(step);
        if (step.kind == StepKind::kLoopTest)
          exit = machine_.jump_if(cell_of(step.inputs[0]), false);
        if (step.kind != StepKind::kLoopBegin) return;
        const Steps inner = whole_loop(loop.subspan(at));
        add_loop(inner);
        at += inner.size() - 1;
      });
    }
    carry(begin.outputs, loop.back().inputs);
    machine_.repeat_from(start);
    machine_.land(exit);
  }

  void carry(const std::vector<ValueId>& variables, const std::vector<ValueId>& next) {
    std::vector<int> sources;
    for (std::size_t i = 0; i < next.size(); ++i) {
      sources.push_back(cell_of(next[i]));
      // Another variable's old value is set aside before any is replaced.
      if (next[i] != variables[i] && std::count(variables.begin(), variables.end(), next[i]) > 0) {
        sources.back() = loop_->cell_count++;
        machine_.move(dtype_of(next[i]), cell_of(next[i]), sources.back());
      }
    }
    for (std::size_t i = 0; i < next.size(); ++i) {
      machine_.move(dtype_of(next[i]), sources[i], cell_of(variables[i]));
    }
  }

  void add_kernel(const Step& step) {
    const DType dtype = dtype_of(step.inputs[0]);
    int x = cell_of(step.inputs[0]);
    const int result = define(step.outputs[0]);
    const auto* op = step.op->trait<ElementwiseOp>();
    if (op == nullptr) {
      machine_.convert(kernels::find_conversion(dtype, dtype_of(step.outputs[0])), x, result);
      return;
    }
    const std::vector<ValueId> others = later_operands(program_, step);
    if (others.empty()) machine_.apply(op->function, dtype, x, x, result);
    for (const ValueId other : others) {
      machine_.apply(op->function, dtype, std::exchange(x, result), cell_of(other), result);
    }
  }

  void add_merge(const Step& step) {
    const auto set = [&](int output, const Tensor& value) {
      const ValueId id = step.outputs[output];
      if (uses_[id] > 0) machine_.move(value.dtype(), constant(value), define(id));
    };
    std::vector<int> done;
    for (int i = 0; i < std::ssize(step.cases); ++i) {
      guarded(step.cases[i], {}, [&] {
        machine_.move(dtype_of(step.inputs[i]), cell_of(step.inputs[i]), define(step.outputs[0]));
        set(1, Tensor::scalar(i));
        set(2, Tensor::scalar(true));
        done.push_back(machine_.jump());
      });
    }
    set(2, Tensor::scalar(false));
    for (const int jump : done) machine_.land(jump);
  }

  Program& program_;
  const std::vector<int>& uses_;
  std::shared_ptr<ScalarLoop> loop_;
  ScalarMachine& machine_;
  std::unordered_map<ValueId, int> cells_;
  std::vector<ValueId> inputs_;
};

}  // namespace

void fuse_scalar_loops(Program& program) {
  const std::vector<int> uses = count_uses(program);
  std::vector<Step> steps = std::exchange(program.steps, {});
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const bool is_loop = steps[at].kind == StepKind::kLoopBegin;
    const Steps loop = is_loop ? whole_loop(Steps(steps).subspan(at)) : Steps();
    if (is_loop && is_scalar_loop(program, loop)) {
      program.steps.push_back(Assembler(program, uses).assemble(loop));
      at += loop.size() - 1;
    } else {
      program.steps.push_back(std::move(steps[at]));
    }
  }
}

}  // namespace suiro
