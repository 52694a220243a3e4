#include "compile/optimize.h"

#include "compile/basic_ops.h"
#include "compile/editing.h"
#include "compile/passes.h"

namespace suiro {
namespace {

/// A node that is fetched as an operation or is a control input must run, and fail if it would,
/// though nothing reads its result. Until the passes are done, a NoOp reads it.
void pin_unread_results(Program& program) {
  const OpDef& no_op = basic_ops().no_op;
  const std::vector<int> uses = count_uses(program);
  std::vector<Step> steps;
  steps.reserve(program.steps.size());
  for (Step& original : program.steps) {
    const Step& step = steps.emplace_back(std::move(original));
    const bool could_be_dropped =
        is_pure(step) || (step.op != nullptr && step.op->effect == Effect::kReads);
    if (could_be_dropped && std::none_of(step.outputs.begin(), step.outputs.end(),
                                         [&](ValueId id) { return uses[id] > 0; })) {
      steps.push_back(
          {.op = &no_op, .node = step.node, .inputs = step.outputs, .guard = step.guard});
    }
  }
  program.steps = std::move(steps);
}

void assume_feeds(Program& program, std::span<const FeedTraits> feeds) {
  Renaming renaming;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    program.values[program.feeds[i]].shape = feeds[i].shape;
    if (const std::optional<bool> flag = feeds[i].flag) {
      renaming.replace(program.feeds[i], program.add_constant(Tensor::scalar(*flag)));
    }
  }
  for (Step& step : program.steps) renaming.apply(step);
}

}  // namespace

Program optimize(Program program, std::span<const FeedTraits> feeds) {
  assume_feeds(program, feeds);
  pin_unread_results(program);
  for (const auto pass : {specialize, fold_constants, simplify, merge_duplicates, remove_dead_steps,
                          fuse_epilogues, fuse_accumulations, narrow_products, share_constants,
                          keep_weights, fuse_scalar_loops, fuse_elementwise, remove_dead_steps}) {
    pass(program);
  }
  std::erase_if(program.steps, [](const Step& step) {
    return step.op != nullptr && step.op->role == Role::kNoOp;
  });
  return program;
}

}  // namespace suiro
