#include "graph/graph_state.h"

#include <algorithm>

#include "core/fail.h"

namespace suiro::detail {
namespace {

void note_consumer(Node& consumer, Output input) {
  std::vector<Node*>& consumers = input.op().node().consumers;
  if (consumers.empty() || consumers.back() != &consumer) consumers.push_back(&consumer);
}

}  // namespace

GraphState::GraphState() = default;
GraphState::~GraphState() = default;

Node& GraphState::add(Node node) {
  const auto held = lock();
  if (finalized) {
    fail(Code::kBadState, "{}: the graph is finalized, so no node can be added", describe(node));
  }
  if (by_name_.contains(node.name)) {
    fail(Code::kBadValue, "{}: the graph already has a node of that name", describe(node));
  }
  node.graph = this;
  node.id = static_cast<int>(nodes_.size());
  Node& added = nodes_.emplace_back(std::move(node));
  by_name_[added.name] = &added;
  for (const Output input : added.inputs) note_consumer(added, input);
  return added;
}

void GraphState::remove_from(int first_id) {
  const auto held = lock();
  for (auto node = nodes_.begin() + first_id; node != nodes_.end(); ++node) {
    by_name_.erase(node->name);
    for (const Output input : node->inputs) {
      std::vector<Node*>& consumers = input.op().node().consumers;
      while (!consumers.empty() && consumers.back()->id >= first_id) consumers.pop_back();
    }
  }
  while (std::ssize(nodes_) > first_id) nodes_.pop_back();
}

int GraphState::size() const {
  const auto held = lock();
  return static_cast<int>(nodes_.size());
}

Node* GraphState::at(int id) {
  const auto held = lock();
  return id >= 0 && id < std::ssize(nodes_) ? &nodes_[id] : nullptr;
}

Node* GraphState::find(std::string_view name) {
  const auto held = lock();
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::string GraphState::unique_name(std::string name, bool mark_as_used) {
  std::string key = name;
  for (char& c : key) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const auto held = lock();
  const auto found = name_uses_.find(key);
  if (found == name_uses_.end()) {
    if (mark_as_used) name_uses_.emplace(std::move(key), 1);
    return name;
  }
  int number = found->second;
  if (mark_as_used) ++found->second;
  std::string suffix;
  do {
    suffix = fmt::format("_{}", number++);
  } while (name_uses_.contains(key + suffix));
  if (mark_as_used) name_uses_.emplace(key + suffix, 1);
  return name + suffix;
}

void GraphState::note_edit(const Node& node) {
  if (node.is_planned) edit_count_.fetch_add(1, std::memory_order_release);
}

void GraphState::add_control_input(Node& node, Node& dependency) {
  const auto held = lock();
  node.control_inputs.push_back(&dependency);
  note_edit(node);
}

void GraphState::replace_input(Node& node, int index, Output input) {
  const auto held = lock();
  node.inputs[index] = input;
  note_consumer(node, input);
  note_edit(node);
}

void GraphState::set_attr(Node& node, std::string_view name, Attr value) {
  const auto held = lock();
  node.attrs.set(name, std::move(value));
  note_edit(node);
}

BuildState& GraphState::build_state() {
  const auto held = lock();
  return build_states_[std::this_thread::get_id()];
}

void GraphState::add_variable(VariableEntry entry) {
  const auto held = lock();
  variable_positions_.emplace(&entry.variable->reference().op().node(), variables_.size());
  variables_.push_back(std::move(entry));
}

std::shared_ptr<const TensorSource> GraphState::variable_at(const Node& node) const {
  const auto held = lock();
  const auto found = variable_positions_.find(&node);
  return found == variable_positions_.end() ? nullptr : variables_[found->second].variable;
}

std::vector<VariableEntry> GraphState::variables() const {
  const auto held = lock();
  return variables_;
}

}  // namespace suiro::detail
