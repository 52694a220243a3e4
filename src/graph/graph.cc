#include "suiro/graph.h"

#include <charconv>

#include "core/fail.h"
#include "graph/graph_state.h"

namespace suiro {

Graph::Graph() : state_(std::make_shared<detail::GraphState>()) {}
Graph::Graph(std::shared_ptr<detail::GraphState> state) : state_(std::move(state)) {
  if (!state_) fail(Code::kBadValue, "a Graph cannot be made from a null pointer");
}

int Graph::num_operations() const { return state_->size(); }

std::vector<Operation> Graph::operations() const {
  std::vector<Operation> all(state_->size());
  for (int id = 0; id < std::ssize(all); ++id) all[id] = Operation(state_->at(id));
  return all;
}

Operation Graph::find(std::string_view name) const { return Operation(state_->find(name)); }

Output Graph::output(std::string_view name) const {
  const std::size_t colon = name.rfind(':');
  const std::string_view digits = colon == std::string_view::npos ? "" : name.substr(colon + 1);
  int index = -1;
  if (std::from_chars(digits.begin(), digits.end(), index).ptr != digits.end() || index < 0) {
    fail(Code::kBadValue, "'{}' is not the name of a tensor, which has the form 'node:0'", name);
  }
  const Operation op = find(name.substr(0, colon));
  if (!op) fail(Code::kBadKey, "the graph has no tensor '{}', as it has no such node", name);
  if (index >= op.num_outputs()) {
    fail(Code::kBadKey, "the graph has no tensor '{}': {} has {} outputs", name,
         describe(op.node()), op.num_outputs());
  }
  return {op, index};
}

std::optional<std::int64_t> Graph::seed() const {
  const auto lock = state_->lock();
  return state_->seed;
}

void Graph::set_seed(std::optional<std::int64_t> seed) const {
  const auto lock = state_->lock();
  state_->seed = seed;
}

void Graph::finalize() const { state_->finalized = true; }
bool Graph::is_finalized() const { return state_->finalized; }

std::string Graph::unique_name(std::string_view name, bool mark_as_used) const {
  return state_->unique_name(state_->build_state().name_scope + std::string(name), mark_as_used);
}

std::string Graph::name_scope() const {
  const std::string& prefix = state_->build_state().name_scope;
  return prefix.substr(0, prefix.empty() ? 0 : prefix.size() - 1);
}

}  // namespace suiro
