#include "autodiff/tape.h"

#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro {

using detail::ContextScope;
using detail::FlowContext;
using detail::LoopContext;

Tape& Tape::record(LoopContext& forward) {
  return default_graph().state().keep(std::make_shared<Tape>(forward));
}

Tape::Tape(LoopContext& forward) : forward_(forward) {
  int counter = 0;
  {
    const ContextScope outside(forward.outer());
    counter = forward.add_variable(constant(0, {}, {}, "f_count"), {});
  }
  forward_clock_ = close_counter(forward, counter, 1);

  backward_ = &LoopContext::make(forward.parallel_iterations());
  connect(*backward_, forward);
  backward_->add_variable(forward.variables()[counter].result, {});
  {
    const ContextScope inside(backward_);
    backward_->start_body(call("Greater", {backward_->variables().front().merged, 0}));
  }
  backward_clock_ = close_counter(*backward_, 0, -1);
}

Tape::Clock Tape::close_counter(LoopContext& loop, int index, int step) {
  const ContextScope inside(&loop);
  const Output count = loop.variables()[index].current;
  const Operation barrier = create_op("ControlTrigger", {}, {}, "sync");
  const ControlDependencies after({barrier});
  loop.close_variable(index, call("Add", {count, step}));
  return {count.op(), barrier};
}

void Tape::connect(FlowContext& mirror, const FlowContext& forward) {
  mirror.forward = &forward;
  mirror.recall = [this, &mirror](Output value) { return recall(mirror, value); };
}

Output Tape::recall(FlowContext& mirror, Output value) {
  const detail::Node& node = value.op().node();
  if (node.context->is_capture(node)) return mirror.import(node.inputs[0]);
  if (const Tensor known = value.static_value()) {
    const ContextScope inside(&mirror);
    return constant(known);
  }

  Output stack;
  {
    const ContextScope outside(forward_.outer());
    stack = call("StackV2", {-1}, {{"elem_type", value.dtype()}}, "f_acc");
  }
  {
    const ContextScope inside(node.context);
    const ControlDependencies after({forward_clock_.tick});
    const Operation push = create_op("StackPushV2", {stack, value});
    node.graph->add_control_input(forward_clock_.barrier.node(), push.node());
  }
  const ContextScope inside(&mirror);
  const ControlDependencies after({backward_clock_.tick});
  const Output popped = call("StackPopV2", {stack}, {{"elem_type", value.dtype()}});
  node.graph->add_control_input(backward_clock_.barrier.node(), popped.op().node());
  detail::info_of(popped).shape = value.shape();
  detail::info_of(popped).held_shape = detail::info_of(value).held_shape;
  return popped;
}

}  // namespace suiro
