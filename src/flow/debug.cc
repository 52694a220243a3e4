#include "suiro/debug.h"

#include "flow/collector.h"
#include "graph/flow_context.h"
#include "suiro/build.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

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
  const detail::ContextScope outside(nullptr);
  Collector collector("checked");
  for (const Operation op : operations) {
    if (!brings_new_values(op.node())) continue;
    const detail::ContextScope beside(op.node().context);
    for (const Output output : op.outputs()) {
      if (!is_floating(output.dtype())) continue;
      const std::string message = describe(op.node());
      collector.collect(create_op("CheckNumerics", {output}, {{"message", message}}));
    }
  }
  return group({collector.barrier(nullptr)});
}

}  // namespace suiro
