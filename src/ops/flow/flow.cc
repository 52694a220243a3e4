// The nodes of conds and loops. They have no kernels: the compiler turns them into guards and
// jumps, and autodiff differentiates the structures that they form.
#include "ops/op.h"

namespace suiro {
namespace {

void forward_shape(ShapeContext& c) { c.forward(0, 0); }

void switch_shape(ShapeContext& c) {
  with_rank(c.input(1), 0, "the condition");
  c.forward(0, 0);
  c.forward(0, 1);
}

void merge_shape(ShapeContext& c) {
  Shape shape = c.input(0);
  Shape held = c.held_shape(0);
  for (int i = 1; i < c.num_inputs(); ++i) {
    shape = common_shape(shape, c.input(i));
    held = common_shape(held, c.held_shape(i));
  }
  c.set_output(0, shape);
  c.set_held_shape(0, held);
  c.set_output(1, {});
}

}  // namespace

void register_flow_ops(Registry& ops) {
  constexpr std::string_view kFrameAttrs =
      "T: type, frame_name: string, is_constant: bool = false, parallel_iterations: int = 10";
  for (const std::string_view ref : {"", "ref "}) {
    const std::string prefix = ref.empty() ? "" : "Ref";
    ops.add(prefix + "Switch",
            fmt::format(
                "(data: {0}T, pred: bool; T: type) -> output_false: {0}T, output_true: {0}T", ref))
        .with_role(Role::kSwitch)
        .shape(switch_shape);
    ops.add(prefix + "Enter", fmt::format("(data: {0}T; {1}) -> output: {0}T", ref, kFrameAttrs))
        .with_role(Role::kEnter)
        .shape(forward_shape);
    // Only imported graphs have the ref forms of these, which pass on the variable's value.
    ops.add(prefix + "Merge", "(inputs: N*T; T: type, N: int) -> output: T, value_index: int32")
        .with_role(Role::kMerge)
        .shape(merge_shape);
    ops.add(prefix + "Exit", "(data: T; T: type) -> output: T")
        .with_role(Role::kExit)
        .shape(forward_shape);
    ops.add(prefix + "NextIteration", "(data: T; T: type) -> output: T")
        .with_role(Role::kNextIteration)
        .shape(forward_shape);
  }
  ops.add("LoopCond(input: bool) -> output: bool")
      .with_role(Role::kLoopCond)
      .shape(
          [](ShapeContext& c) { c.set_output(with_rank(c.input(0), 0, "the loop's condition")); });
  ops.add("ControlTrigger()").with_role(Role::kControlTrigger);
}

}  // namespace suiro
