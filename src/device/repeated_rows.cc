#include "device/repeated_rows.h"

#include <optional>

#include "compile/editing.h"
#include "ops/state/variable_update.h"

namespace suiro::device {
namespace {

class RowSumAbsorber {
 public:
  RowSumAbsorber(Program& program, FunctionRef<bool(const Step&)> can_run_on_card)
      : can_run_on_card_(can_run_on_card), uses_(count_uses(program)), producers_(uses_.size()) {
    for (Step& step : program.steps) {
      if (step.kind != StepKind::kKernel) continue;
      for (const ValueId id : step.outputs) producers_[id] = &step;
      const auto* layout = step.op->trait<StepLayout>();
      if (layout != nullptr && layout->is_sparse) visit_update(step, layout->gradient);
      if (step.op->type == "ScatterNd") visit_scatter(step);
    }
    std::erase_if(program.steps, [](const Step& step) { return step.node == nullptr; });
  }

 private:
  /// The steps that sum repeated rows.
  struct RowSum {
    ValueId values() const { return sum->inputs[0]; }
    ValueId rows() const { return unique->inputs[0]; }
    void drop() const { sum->node = unique->node = count->node = nullptr; }

    Step* sum;
    Step* unique;
    Step* count;
  };

  Step* producer(ValueId id, std::string_view type, int readers) const {
    Step* step = producers_[id];
    return step != nullptr && step->op->type == type && uses_[id] == readers ? step : nullptr;
  }

  /// What gave these two, if nothing else reads what it gives.
  std::optional<RowSum> row_sum(ValueId values, ValueId rows) const {
    Step* sum = producer(values, "UnsortedSegmentSum", 1);
    Step* unique = producer(rows, "Unique", 2);
    Step* count = sum == nullptr ? nullptr : producer(sum->inputs[2], "Size", 1);
    if (unique == nullptr || count == nullptr || unique->outputs[0] != rows ||
        count->inputs[0] != rows || producer(sum->inputs[1], "Unique", 1) != unique) {
      return std::nullopt;
    }
    return RowSum{sum, unique, count};
  }

  void visit_update(Step& step, int gradient) {
    const std::optional<RowSum> found = row_sum(step.inputs[gradient], step.inputs[gradient + 1]);
    if (!found) return;
    Step absorbed = step;
    absorbed.inputs[gradient] = found->values();
    absorbed.inputs[gradient + 1] = found->rows();
    absorbed.attrs.set("sums_repeats", true);
    if (!can_run_on_card_(absorbed)) return;
    step = std::move(absorbed);
    found->drop();
  }

  /// This op sums repeated rows as it is, wherever it runs.
  void visit_scatter(Step& step) {
    Step* column = producer(step.inputs[0], "ExpandDims", 1);
    if (column == nullptr || step.node->inputs[0].shape().dim(-1) != 1) return;
    const std::optional<RowSum> found = row_sum(step.inputs[1], column->inputs[0]);
    if (!found) return;
    step.inputs[1] = found->values();
    column->inputs[0] = found->rows();
    found->drop();
  }

  FunctionRef<bool(const Step&)> can_run_on_card_;
  std::vector<int> uses_;
  std::vector<Step*> producers_;
};

}  // namespace

void absorb_row_sums(Program& program, FunctionRef<bool(const Step&)> can_run_on_card) {
  const RowSumAbsorber pass(program, can_run_on_card);
}

}  // namespace suiro::device
