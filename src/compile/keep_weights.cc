#include <map>
#include <set>

#include "compile/editing.h"
#include "compile/passes.h"
#include "ops/prepared_weights.h"

namespace suiro {
namespace {

/// The steps of one op that read one constant, or one variable by its handle.
using Key = std::pair<ValueId, const OpDef*>;

struct Readers {
  std::vector<Step*> steps;
  bool repeat = false;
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
    if (step.op->type == "ReadVariableOp") variable_of[step.outputs[0]] = step.inputs[0];

    const auto* trait = checked_trait<PreparesWeights>(step);
    if (trait == nullptr || (trait->applies != nullptr && !trait->applies(step.attrs))) continue;
    const DType dtype = program.values[step.inputs[1]].dtype;
    const auto read = variable_of.find(step.inputs[1]);
    const ValueId source = read == variable_of.end() ? step.inputs[1] : read->second;
    if ((dtype != float32 && dtype != float64) || !has_value(program.values[source])) continue;
    Readers& found = readers[{source, step.op}];
    found.repeat = loop_depth > 0 || !found.steps.empty();
    found.steps.push_back(&step);
  }

  for (const auto& [key, found] : readers) {
    const auto [source, op] = key;
    const bool outlasts_run =
        op->trait<PreparesWeights>()->pays_across_runs && !written.contains(source);
    if (!found.repeat && !outlasts_run) continue;
    const Tensor& value = program.values[source].value;
    const ValueId kept = program.add_constant(
        make_handle(std::make_shared<PreparedWeights>(value, program.weights)));
    for (Step* step : found.steps) step->inputs.push_back(kept);
  }
}

}  // namespace suiro
