#include "flow/collector.h"

#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro {

Operation Collector::barrier(detail::LoopContext* loop) {
  if (const auto found = barriers_.find(loop); found != barriers_.end()) return found->second;
  const detail::ContextScope inside(loop);
  const Operation trigger = barriers_[loop] = create_op("ControlTrigger", {}, {}, name_);
  if (loop == nullptr) return trigger;
  const detail::ContextScope outside(loop->outer());
  const int index = loop->add_variable(constant(true), {});
  {
    const detail::ContextScope body(loop);
    const ControlDependencies after({trigger});
    loop->close_variable(index, identity(loop->variables()[index].current));
  }
  collect(loop->variables()[index].result.op());
  return trigger;
}

void Collector::collect(Operation op) {
  detail::Node& node = op.node();
  node.graph->add_control_input(barrier(loop_of(node.context)).node(), node);
}

}  // namespace suiro
