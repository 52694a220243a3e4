#include "device/planner.h"

#include <numeric>

#include "compile/passes.h"
#include "device/cards.h"
#include "device/placement.h"
#include "suiro/horovod.h"

namespace suiro::device {
namespace {

/// A CPU does this many operations of a product in about the time that a round trip to a card
/// takes.
constexpr double kLeastOperations = 3e7;
/// What is assumed of a size, and of a loop's length, that only the run can tell.
constexpr std::int64_t kUsualSize = 32;
constexpr double kUsualIterations = 16;

bool computes_on_card(const Step& step, const Program& program) {
  const Form* form = form_of(step, program);
  return form != nullptr && form->traced && pin_of(step).kind != Pin::Kind::kCpu;
}

bool multiplies(const Step& step, const Program& program) {
  return computes_on_card(step, program) && form_of(step, program)->kind == Form::Kind::kMultiplies;
}

Shape usual_shape(const Shape& inferred, const Shape& declared) {
  Shape shape = inferred.is_compatible_with(declared) ? merge_shapes(inferred, declared) : inferred;
  if (!shape.has_rank()) return {kUsualSize, kUsualSize};
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = known_dim(shape[axis], kUsualSize);
  return shape;
}

double operations_of(Program program, std::span<const Feed> feeds) {
  for (std::size_t i = 0; i < feeds.size(); ++i)
    program.values[program.feeds[i]].shape = feeds[i].value.shape();
  specialize(program);
  double operations = 0;
  double repeats = 1;
  for (const Step& step : program.steps) {
    if (step.kind == StepKind::kLoopBegin) repeats *= kUsualIterations;
    if (step.kind == StepKind::kLoopEnd) repeats /= kUsualIterations;
    if (!multiplies(step, program)) continue;
    std::vector<Shape> inputs;
    for (const ValueId id : step.inputs) {
      inputs.push_back(
          usual_shape(program.values[id].shape, step.node->inputs[inputs.size()].shape()));
    }
    const Shape output =
        usual_shape(program.values[step.outputs[0]].shape, step.node->outputs[0].shape);
    operations += repeats * form_of(step, program)->arithmetic(inputs, output);
  }
  return operations;
}

bool wants_gpu(const Program& program, std::span<const Feed> feeds) {
  bool has_product = false;
  bool writes = false;
  bool has_variable_on_card = false;
  for (const Step& step : program.steps) {
    if (!computes_on_card(step, program)) continue;
    if (gpu_use() == GpuUse::kAlways || pin_of(step).kind == Pin::Kind::kGpu) return true;
    has_product = has_product || multiplies(step, program);
    const auto* cell =
        step.op->takes_handles ? &VariableCell::of(program.values[step.inputs[0]].value) : nullptr;
    writes = writes || (cell != nullptr && step.op->effect == Effect::kWrites);
    has_variable_on_card =
        has_variable_on_card || (cell != nullptr && !only_assigns(step) && cell->is_on_device());
  }
  // Variables that are being trained on a card would otherwise go to and fro.
  if (has_variable_on_card && (has_product || writes)) return true;
  return has_product && operations_of(program, feeds) >= kLeastOperations;
}

}  // namespace

std::vector<int> visible_cards(const GpuOptions& options) {
  if (options.visible && options.visible->empty()) return {};
  const int count = has_lost_gpus() ? 0 : static_cast<int>(list_gpus().size());
  if (count == 0) return {};
  if (options.visible) return *options.visible;
  if (horovod::is_initialized() && horovod::local_size() > 1) {
    return {horovod::local_rank() % count};
  }
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Planner::Planner(GpuOptions options)
    : options_(std::move(options)), is_enabled_(gpu_use() != GpuUse::kNever) {
  if (!is_enabled_ || !options_.visible) return;
  is_enabled_ = !options_.visible->empty();
  const auto count = is_enabled_ ? std::ssize(list_gpus()) : 0;
  for (const int index : *options_.visible) {
    if (count > 0 && (index < 0 || index >= count)) {
      fail(Code::kBadValue, "the visible GPUs include number {}, but there are {}, numbered from 0",
           index, count);
    }
  }
}

bool Planner::plan(Program& program, std::span<const Feed> feeds) const {
  const std::vector<int> visible =
      wants_gpu(program, feeds) ? visible_cards(options_) : std::vector<int>();
  if (visible.empty()) {
    for (const Step& step : program.steps) {
      if (options_.log_placement) log_placement(step, "CPU:0");
    }
    return false;
  }
  if (options_.memory_fraction > 0) {
    for (const int index : visible) open_card(index).limit_memory(options_.memory_fraction);
  }
  partition(program,
            {visible, options_.precision, options_.log_placement, gpu_use() == GpuUse::kAlways});
  return true;
}

}  // namespace suiro::device
