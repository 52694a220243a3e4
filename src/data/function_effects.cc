#include "data/function_effects.h"

#include <algorithm>
#include <unordered_set>

#include "graph/flow_context.h"
#include "graph/graph_state.h"
#include "graph/node.h"
#include "ops/flow/host_function.h"
#include "ops/forerunner.h"
#include "ops/state/container.h"

namespace suiro::data {
namespace {

using Names = std::vector<std::string>;

void add_effects_of(const detail::Node& node, FunctionEffects& effects) {
  const OpDef& op = *node.op;
  if (op.trait<RunsInAnyOrder>() != nullptr || op.trait<ContainerOp>() != nullptr) {
    effects.calls_host |= op.trait<CallsHost>() != nullptr;
  } else if (op.effect == Effect::kStateful && op.find_attr("seed2") != nullptr &&
             op.find_attr("shared_name") == nullptr) {
    if (node.attrs.get<std::int64_t>("seed") == 0 && node.attrs.get<std::int64_t>("seed2") == 0) {
      return;
    }
    effects.draws = true;
    effects.draws_repeatedly |= node.context != nullptr && node.context->loop() != nullptr;
  } else {
    effects.uses_state |= op.effect != Effect::kNone || op.role == Role::kVariable;
  }
}

}  // namespace

FunctionEffects FunctionEffects::of(const Graph& graph, const Attrs& attrs) {
  const auto lock = graph.state().lock();
  FunctionEffects effects;
  std::vector<Output> arguments;
  std::vector<const detail::Node*> pending;
  std::unordered_set<const detail::Node*> seen;
  const auto visit = [&](const detail::Node& node) {
    if (seen.insert(&node).second) pending.push_back(&node);
  };
  const auto follow = [&](Output output) {
    if (std::ranges::find(arguments, output) == arguments.end()) return visit(output.op().node());
    // A captured dataset is shared by the calls, with its caches and the seeds of its shuffles.
    if (output.dtype() == DType::kResource && output.op().node().op->role != Role::kPlaceholder) {
      effects.uses_state = effects.draws = true;
    }
  };
  const auto enter = [&](const Attrs& function) {
    if (function.find("arguments") == nullptr || function.find("results") == nullptr) return;
    for (const auto& name : function.get<Names>("arguments")) {
      arguments.push_back(graph.output(name));
    }
    for (const auto& name : function.get<Names>("results")) follow(graph.output(name));
  };
  enter(attrs);
  while (!pending.empty()) {
    const detail::Node& node = *pending.back();
    pending.pop_back();
    add_effects_of(node, effects);
    for (const Output input : node.inputs) follow(input);
    for (const detail::Node* dependency : node.control_inputs) visit(*dependency);
    enter(node.attrs);
  }
  return effects;
}

}  // namespace suiro::data
