#include "suiro/debug.h"

#include <map>

#include "graph/flow_context.h"
#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using detail::ContextScope;
using detail::LoopContext;

/// Gathers nodes from any branch or loop into one node outside them all.
class Collector {
 public:
  /// Finishes after everything that was collected within `loop`, whether or not that ran.
  Operation barrier(LoopContext* loop) {
    if (const auto found = barriers_.find(loop); found != barriers_.end()) return found->second;
    const ContextScope inside(loop);
    const Operation trigger = barriers_[loop] = create_op("ControlTrigger", {}, {}, "checked");
    if (loop == nullptr) return trigger;
    const ContextScope outside(loop->outer());
    const int index = loop->add_variable(constant(true), {});
    {
      const ContextScope body(loop);
      const ControlDependencies after({trigger});
      loop->close_variable(index, identity(loop->variables()[index].current));
    }
    collect(loop->variables()[index].result.op());
    return trigger;
  }

  void collect(Operation op) {
    detail::Node& node = op.node();
    node.graph->add_control_input(barrier(loop_of(node.context)).node(), node);
  }

 private:
  std::map<LoopContext*, Operation> barriers_;
};

bool brings_new_values(const detail::Node& node) {
  const Role role = node.op->role;
  return role == Role::kKernel || role == Role::kConstant || role == Role::kPlaceholder ||
         (role == Role::kIdentity && node.inputs[0].is_ref());
}

}  // namespace

Operation assert_that(const Input& condition, const std::vector<Input>& data, int summarize,
                      const Name& name) {
  const OpScope scope(name, "Assert", {condition, Input(data)});
  // TensorFlow leaves these unused constants, and later random ops are seeded by the node count.
  for (const Input& item : data) convert(item);
  return create_op("Assert", {condition, Input(data)}, {{"summarize", summarize}});
}

Operation add_check_numerics_ops(const Graph& graph) {
  const GraphScope in_graph(graph);
  const std::vector<Operation> operations = graph.operations();
  const ContextScope outside(nullptr);
  Collector collector;
  for (const Operation op : operations) {
    if (!brings_new_values(op.node())) continue;
    const ContextScope beside(op.node().context);
    for (const Output output : op.outputs()) {
      if (!is_floating(output.dtype())) continue;
      const std::string message = describe(op.node());
      collector.collect(create_op("CheckNumerics", {output}, {{"message", message}}));
    }
  }
  return group({collector.barrier(nullptr)});
}

}  // namespace suiro
