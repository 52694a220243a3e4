#include "compile/stack_terms.h"

#include <map>
#include <unordered_map>

#include "compile/editing.h"
#include "ops/math/accumulation.h"
#include "ops/math/elementwise.h"

namespace suiro {
namespace {

/// The trait of the node that `step` computes. Sums that the user wrote keep their order.
const StacksTerms* stacking_of(const Program& program, const Step& step) {
  if (!is_pure(step) || step.node->gradient_of == nullptr) return nullptr;
  const auto* trait = step.node->op->trait<StacksTerms>();
  if (trait == nullptr) return nullptr;
  const DType dtype = program.values[step.outputs[0]].dtype;
  return (dtype == float32 || dtype == float64) && trait->applies(step.attrs) ? trait : nullptr;
}

class TermStacker {
 public:
  explicit TermStacker(Program& program)
      : program_(program),
        steps_(program.steps),
        uses_(count_uses(program)),
        places_(uses_.size(), -1) {
    std::vector<int> loops;
    for (int at = 0; at < std::ssize(steps_); ++at) {
      const Step& step = steps_[at];
      // What follows a loop's test runs once less than what comes before it.
      if (step.kind == StepKind::kLoopBegin) loops.push_back(at);
      if (step.kind == StepKind::kLoopTest) loops.push_back(at);
      stretches_.push_back(loops.empty() ? -1 : loops.back());
      for (const ValueId id : step.outputs) places_[id] = at;
      if (step.kind == StepKind::kLoopEnd) {
        loops.pop_back();
        stack_in_loop(loops.back(), at);
        loops.pop_back();
      } else if (is_link(step)) {
        continue_chain(at);
      }
    }
    for (const auto& [sum, chain] : chains_) stack_chain(chain);
    insert_endings();
  }

 private:
  /// Whether chain_sums has made `step` add a term that can wait.
  bool is_link(const Step& step) const {
    return stacking_of(program_, step) != nullptr && step.op != step.node->op;
  }

  ValueId add_handle() { return program_.add_value({.dtype = DType::kResource}); }

  /// Makes the step at `at`, whose last input is the sum, stack its term. Returns the next handle.
  ValueId stack(int at, const StacksTerms& trait, ValueId handle) {
    Step& step = steps_[at];
    step.op = trait.add;
    step.inputs.insert(step.inputs.end() - 1, handle);
    return step.outputs.emplace_back(add_handle());
  }

  /// After the step at `at`, `sum` gets the terms that still wait.
  void finish(int at, const Step& like, const StacksTerms& trait, ValueId handle, ValueId sum) {
    const ValueId total = program_.add_value({.dtype = program_.values[sum].dtype});
    endings_.emplace(at, Step{.op = trait.finish,
                              .node = like.node,
                              .inputs = {handle, sum},
                              .outputs = {total},
                              .guard = like.guard});
  }

  void continue_chain(int at) {
    const ValueId sum = steps_[at].inputs.back();
    std::vector<int> chain;
    if (const auto found = chains_.find(sum); found != chains_.end()) {
      const int last = found->second.back();
      if (uses_[sum] == 1 && stretches_[last] == stretches_[at] &&
          steps_[last].guard == steps_[at].guard && steps_[last].op == steps_[at].op) {
        chain = std::move(chains_.extract(found).mapped());
      }
    }
    chain.push_back(at);
    chains_.emplace(steps_[at].outputs[0], std::move(chain));
  }

  void stack_chain(const std::vector<int>& chain) {
    if (chain.size() < 2) return;
    const Step& last = steps_[chain.back()];
    const StacksTerms& trait = *stacking_of(program_, last);
    ValueId handle = program_.add_constant(trait.none());
    for (const int at : chain) handle = stack(at, trait, handle);
    finish(chain.back(), last, trait, handle, last.outputs[0]);
  }

  /// The place of the step that computes `id` in each pass of the loop, for one user; or else -1.
  int place_in_body(ValueId id, int begin, int end) const {
    const int at = id < std::ssize(places_) ? places_[id] : -1;
    const bool is_in_body = at > begin && stretches_[at] == stretches_[end];
    return is_in_body && uses_[id] == 1 && is_pure(steps_[at]) &&
                   steps_[at].guard == steps_[begin].guard
               ? at
               : -1;
  }

  /// Finds the variables that only grow by one term in each pass.
  void stack_in_loop(int begin, int end) {
    std::unordered_map<ValueId, int> inner_uses;
    for (int at = begin + 1; at <= end; ++at) {
      Step::for_each_use(steps_[at], [&](ValueId id) { ++inner_uses[id]; });
    }
    for (std::size_t i = 0, count = steps_[begin].outputs.size(); i < count; ++i) {
      const ValueId sum = steps_[begin].outputs[i];
      const int add_at = place_in_body(steps_[end].inputs[i], begin, end);
      if (add_at < 0 || inner_uses[sum] != 1) continue;
      Step& add = steps_[add_at];
      const auto* op = add.op->trait<ElementwiseOp>();
      if (op == nullptr || op->function != kernels::Elementwise::kAdd || add.inputs.size() != 2 ||
          add.inputs[0] != sum) {
        continue;
      }
      const int term_at = place_in_body(add.inputs[1], begin, end);
      const StacksTerms* trait = term_at < 0 ? nullptr : stacking_of(program_, steps_[term_at]);
      if (trait == nullptr || is_link(steps_[term_at])) continue;
      // The addition must not broadcast.
      const Shape& shape = detail::info_of(add.node->inputs[0]).shape;
      if (!shape.is_known() || shape != steps_[term_at].node->outputs[0].shape) continue;

      Step& term = steps_[term_at];
      term.inputs.push_back(sum);
      term.outputs = add.outputs;
      add = {};
      const ValueId handle = add_handle();
      steps_[begin].inputs.push_back(program_.add_constant(trait->none()));
      steps_[begin].outputs.push_back(handle);
      steps_[end].inputs.push_back(stack(term_at, *trait, handle));
      finish(end, steps_[begin], *trait, handle, sum);
    }
  }

  void insert_endings() {
    Renaming renaming;
    auto ending = endings_.begin();
    std::vector<Step> originals = std::exchange(steps_, {});
    for (int at = 0; at < std::ssize(originals); ++at) {
      if (originals[at].node != nullptr)
        renaming.apply(steps_.emplace_back(std::move(originals[at])));
      for (; ending != endings_.end() && ending->first == at; ++ending) {
        const Step& step = steps_.emplace_back(std::move(ending->second));
        renaming.replace(step.inputs.back(), step.outputs[0]);
      }
    }
  }

  Program& program_;
  std::vector<Step>& steps_;
  std::vector<int> uses_;
  /// By value, the step that defines it.
  std::vector<int> places_;
  /// By step, the kLoopBegin or kLoopTest that it follows, in its innermost loop.
  std::vector<int> stretches_;
  /// The places of links that each continue the last one's sum, by their latest sum.
  std::map<ValueId, std::vector<int>> chains_;
  /// By the place of the step that each follows.
  std::multimap<int, Step> endings_;
};

}  // namespace

void stack_terms(Program& program) {
  const auto can_wait = [&](const Step& step) { return stacking_of(program, step) != nullptr; };
  if (std::any_of(program.steps.begin(), program.steps.end(), can_wait)) {
    const TermStacker pass(program);
  }
}

}  // namespace suiro
