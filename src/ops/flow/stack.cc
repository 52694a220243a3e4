// Stacks, on which a loop keeps values for its gradient. A stack lasts as long as its handle.
#include <vector>

#include "core/compact.h"
#include "ops/op.h"
#include "ops/state/container.h"

namespace suiro {
namespace {

struct Stack final : Resource {
  Stack(DType dtype, std::int64_t limit) : dtype(dtype), limit(limit) {}

  DType dtype;
  std::int64_t limit;  ///< Negative for none.
  std::vector<Tensor> elements;
};

Stack& stack_of(const KernelContext& c, DType dtype) {
  auto* stack = dynamic_cast<Stack*>(resource_of(c.input(0)));
  require(stack != nullptr, "its input is not a stack");
  require(stack->dtype == dtype, "the stack holds {}, not {}", stack->dtype, dtype);
  return *stack;
}

void stack_create_kernel(KernelContext& c) {
  const auto stack = std::make_shared<Stack>(c.attr<DType>("elem_type"), integer_at(c.input(0)));
  c.set_output(0, make_handle(stack, {2}));
}

void stack_push_kernel(KernelContext& c) {
  Stack& stack = stack_of(c, c.input(1).dtype());
  require(std::ssize(stack.elements) != stack.limit, "the stack is full at {} elements",
          stack.limit);
  stack.elements.push_back(compact(c.input(1)));
  c.set_output(0, c.input(1));
}

void stack_pop_kernel(KernelContext& c) {
  Stack& stack = stack_of(c, c.output_dtype());
  require(!stack.elements.empty(), "the stack is empty");
  c.set_output(0, std::move(stack.elements.back()));
  stack.elements.pop_back();
}

}  // namespace

void register_stack_ops(Registry& ops) {
  using enum ContainerOp::Action;
  ops.add("StackV2(max_size: int32; elem_type: type, stack_name: string = '') -> handle: resource")
      .with_effect(Effect::kStateful)
      .with_trait(ContainerOp{kCreate})
      .shape([](ShapeContext& c) { c.set_output({2}); })
      .kernel(stack_create_kernel);
  ops.add("StackPushV2(handle: resource, elem: T; T: type, swap_memory: bool = false) -> output: T")
      .with_effect(Effect::kStateful)
      .with_trait(ContainerOp{kPush, 1})
      .shape([](ShapeContext& c) { c.set_output(c.input(1)); })
      .kernel(stack_push_kernel);
  ops.add("StackPopV2(handle: resource; elem_type: type) -> elem: elem_type")
      .with_effect(Effect::kStateful)
      .with_trait(ContainerOp{kPop})
      .kernel(stack_pop_kernel);
}

}  // namespace suiro
