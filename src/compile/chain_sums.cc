#include "compile/chain_sums.h"

#include <map>

#include "compile/basic_ops.h"
#include "compile/editing.h"
#include "ops/math/accumulation.h"
#include "ops/plain_traits.h"

namespace suiro {
namespace {

// Shorter sums are better fused with the steps around them.
constexpr std::size_t kLeastTerms = 5;

bool is_long_sum(const Program& program, const Step& step) {
  if (step.inputs.size() < kLeastTerms || step.op == nullptr || !step.op->trait<SumsInputs>()) {
    return false;
  }
  const DType dtype = program.values[step.outputs[0]].dtype;
  return dtype == float32 || dtype == float64;
}

class SumChainer {
 public:
  explicit SumChainer(Program& program)
      : program_(program),
        uses_(count_uses(program)),
        origins_(uses_.size()),
        is_replaced_(program.steps.size()) {
    std::vector<int> loops = {0};
    for (int at = 0; at < std::ssize(program.steps); ++at) {
      const Step& step = program.steps[at];
      // What follows a loop's test runs once less than what comes before it.
      if (step.kind == StepKind::kLoopBegin) loops.push_back(at + 1);
      if (step.kind == StepKind::kLoopTest) loops.back() = at + 1;
      if (step.kind == StepKind::kLoopEnd) loops.pop_back();
      if (is_long_sum(program, step)) chain(at, loops.back());
      const bool is_loop = step.kind == StepKind::kLoopBegin;
      for (const ValueId id : step.outputs) origins_[id] = {at, is_loop ? -1 : loops.back()};
    }

    auto link = links_.begin();
    std::vector<Step> originals = std::exchange(program.steps, {});
    for (int at = 0; at < std::ssize(originals); ++at) {
      if (!is_replaced_[at]) program.steps.push_back(std::move(originals[at]));
      for (; link != links_.end() && link->first == at; ++link) {
        program.steps.push_back(std::move(link->second));
      }
    }
  }

 private:
  struct Origin {
    int place = -1;  ///< None for a constant or a feed.
    int loop = -1;
  };

  /// The place of the step that computes `term`, if that runs exactly when `sum` does; or else -1.
  int place_of(ValueId term, const Step& sum, int loop) const {
    const Origin origin = origins_[term];
    return origin.loop == loop && program_.steps[origin.place].guard == sum.guard ? origin.place
                                                                                  : -1;
  }

  const Accumulates* accumulator_of(ValueId term, int place) const {
    if (place < 0 || uses_[term] > 1 || is_replaced_[place]) return nullptr;
    const Step& step = program_.steps[place];
    return is_pure(step) ? step.op->trait<Accumulates>() : nullptr;
  }

  void chain(int at, int loop) {
    const OpDef& add = basic_ops().add;
    const OpDef& add_equal_shapes = basic_ops().add_equal_shapes;
    const Step& sum = program_.steps[at];
    const ValueInfo result = program_.values[sum.outputs[0]];
    ValueId so_far = sum.inputs[0];
    int place = -1;
    const auto wait_for = [&](ValueId term) {
      const int own = place_of(term, sum, loop);
      if (origins_[term].place >= 0) place = own < 0 ? at : std::max(place, own);
      return own;
    };
    const auto append = [&](const OpDef& op, Attrs attrs, std::vector<ValueId> inputs) -> Step& {
      so_far = program_.add_value({.dtype = result.dtype, .shape = result.shape});
      return links_
          .emplace(place, Step{.op = &op,
                               .attrs = std::move(attrs),
                               .node = sum.node,
                               .inputs = std::move(inputs),
                               .outputs = {so_far},
                               .guard = sum.guard})
          ->second;
    };

    wait_for(so_far);
    bool has_added_zero = false;
    for (std::size_t i = 1; i < sum.inputs.size(); ++i) {
      const ValueId term = sum.inputs[i];
      const int own = wait_for(term);
      if (place < 0) place = at;
      const Accumulates* trait = accumulator_of(term, own);
      // Zeros that are skipped would have turned -0 into 0.
      if (trait != nullptr && trait->result == Accumulates::Result::kMostlyZeros &&
          !std::exchange(has_added_zero, true)) {
        append(add, {}, {so_far, program_.add_constant(Tensor::zeros(result.dtype, {}))});
      }
      Step* link = nullptr;
      // A step that had to wait would hold its inputs, which may be variables, over a write.
      if (trait != nullptr && (own == place || trait->result != Accumulates::Result::kDense)) {
        const Step& source = program_.steps[own];
        std::vector<ValueId> inputs = source.inputs;
        inputs.push_back(so_far);
        link = &append(*trait->op, source.attrs, std::move(inputs));
        link->node = source.node;
        is_replaced_[own] = true;
      } else {
        link = &append(add_equal_shapes, {}, {so_far, term});
      }
      if (i + 1 == sum.inputs.size()) link->outputs = sum.outputs;
    }
    is_replaced_[at] = true;
  }

  Program& program_;
  std::vector<int> uses_;
  std::vector<Origin> origins_;
  std::vector<bool> is_replaced_;
  /// By the place of the step that each follows.
  std::multimap<int, Step> links_;
};

}  // namespace

void chain_sums(Program& program) {
  const auto is_long = [&](const Step& step) { return is_long_sum(program, step); };
  if (std::any_of(program.steps.begin(), program.steps.end(), is_long)) {
    const SumChainer pass(program);
  }
}

}  // namespace suiro
