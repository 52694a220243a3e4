#include <map>
#include <set>
#include <tuple>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/prepared_weights.h"
#include "ops/state/variable_update.h"

namespace suiro {
namespace {

/// The steps of one op and variety that read one constant, or one variable by its handle.
using Key = std::tuple<ValueId, const OpDef*, std::int64_t>;

// Preparing weights that change in every run is paid for by this many uses.
constexpr std::size_t kLeastUses = 3;

struct Readers {
  std::vector<Step*> steps;
  bool recur = false;
};

}  // namespace

void keep_weights(Program& program) {
  std::map<ValueId, ValueId> variable_of;
  std::set<ValueId> written;
  std::map<Key, Readers> readers;
  int loop_depth = 0;
  for (Step& step : program.steps) {
    if (step.kind == StepKind::kLoopBegin) ++loop_depth;
    if (step.kind == StepKind::kLoopEnd) --loop_depth;
    if (step.kind != StepKind::kKernel) continue;
    if (step.op->effect == Effect::kWrites) written.insert(step.inputs.begin(), step.inputs.end());
    if (step.op->trait<ReadsWholeVariable>() != nullptr)
      variable_of[step.outputs[0]] = step.inputs[0];

    const auto* trait = checked_trait<PreparesWeights>(step);
    if (trait == nullptr) continue;
    const DType dtype = program.values[step.inputs[1]].dtype;
    const auto read = variable_of.find(step.inputs[1]);
    const ValueId source = read == variable_of.end() ? step.inputs[1] : read->second;
    if ((dtype != float32 && dtype != float64) || !has_value(program.values[source])) continue;
    Readers& found = readers[{source, step.op, trait->variety_of(step.attrs)}];
    found.steps.push_back(&step);
    found.recur = found.recur || loop_depth > 0 || found.steps.size() >= kLeastUses;
  }

  for (const auto& [key, found] : readers) {
    const ValueId source = std::get<0>(key);
    if (!found.recur && written.contains(source)) continue;
    const Tensor& value = program.values[source].value;
    const ValueId kept = program.add_constant(
        make_handle(std::make_shared<PreparedWeights>(value, program.weights, found.recur)));
    for (Step* step : found.steps) step->inputs.push_back(kept);
  }
}

}  // namespace suiro
