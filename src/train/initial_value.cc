// Makes an initial value that depends on other variables safe to compute before they have values.
#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "graph/graph_state.h"
#include "graph/registry.h"
#include "train/variable_source.h"

namespace suiro::detail {
namespace {

bool is_variable(const Node* node) { return node->op->role == Role::kVariable; }

bool is_guarded(const Node* node, const Node* root) {
  return node != root &&
         std::any_of(node->consumers.begin(), node->consumers.end(), [&](Node* use) {
           return use->op->type == "Assign" && &use->inputs[1].op().node() == node &&
                  use->name == use->inputs[0].op().name() + "/Assign" &&
                  node->name.ends_with("_" + use->inputs[0].op().name());
         });
}

/// The nodes that `root` depends on, each after its inputs. Ops that take a variable itself rather
/// than its value are left as they are, and so are values that were guarded before.
std::vector<Node*> dependencies_of(Node* root) {
  std::vector<Node*> order;
  std::unordered_set<const Node*> seen{root};
  std::vector<std::pair<Node*, std::size_t>> path{{root, 0}};
  while (!path.empty()) {
    Node* node = path.back().first;
    const std::size_t next = path.back().second++;
    const bool is_leaf = (node->op->takes_handles && node->op->role != Role::kSwitch) ||
                         (next == 0 && is_guarded(node, root));
    if (is_leaf || next == node->inputs.size()) {
      order.push_back(node);
      path.pop_back();
    } else if (Node* input = &node->inputs[next].op().node(); seen.insert(input).second) {
      path.emplace_back(input, 0);
    }
  }
  return order;
}

Operation copy_with_inputs(const Node& original, std::vector<Output> inputs,
                           std::string_view suffix) {
  GraphState& graph = *original.graph;
  Node copy = original;
  copy.inputs = std::move(inputs);
  copy.consumers.clear();
  copy.is_planned = false;
  if (original.op->type == "RefSwitch") copy.op = &registry().at("Switch");
  for (ValueInfo& output : copy.outputs) output.is_ref = false;
  // A suffix is a scope's name, and so ends in a slash.
  suffix.remove_suffix(1);
  copy.name = graph.unique_name(original.name + "_" + std::string(suffix), true);
  return Operation(&graph.add(std::move(copy)));
}

}  // namespace

Output guard_initial_value(Output value, std::string_view suffix) {
  const std::vector<Node*> order = dependencies_of(&value.op().node());
  const auto is_loop = [](const Node* node) { return node->op->role == Role::kNextIteration; };
  if (std::none_of(order.begin(), order.end(), is_variable) ||
      std::any_of(order.begin(), order.end(), is_loop)) {
    return value;
  }

  std::unordered_map<const Node*, Operation> replacements;
  const auto replaced = [&](Output output) {
    const auto found = replacements.find(&output.op().node());
    return found == replacements.end() ? output : found->second.output(output.index());
  };
  for (const Node* node : order) {
    const auto source = node->graph->variable_at(*node);
    const Variable variable = source ? variable_in(source) : Variable();
    if (variable && !variable.is_resource()) {
      replacements.emplace(node, variable.initialized_value().op());
    } else if (!node->op->takes_handles || node->op->role == Role::kSwitch) {
      std::vector<Output> inputs = node->inputs;
      std::transform(inputs.begin(), inputs.end(), inputs.begin(), replaced);
      if (inputs != node->inputs) {
        replacements.emplace(node, copy_with_inputs(*node, std::move(inputs), suffix));
      }
    }
  }
  return replaced(value);
}

}  // namespace suiro::detail
