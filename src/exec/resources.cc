#include "exec/resources.h"

#include "core/fail.h"
#include "exec/current_run.h"
#include "exec/random_streams.h"
#include "graph/graph_state.h"
#include "ops/state/variable_cell.h"

namespace suiro {
namespace {

std::string text_attr(const detail::Node& node, std::string_view name) {
  const Attr* attr = node.attrs.find(name);
  return attr == nullptr ? "" : attr->as<std::string>();
}

}  // namespace

Resource& LazyState::get(FunctionRef<std::shared_ptr<Resource>()> make) {
  if (const auto* streams = is_stream_ ? CurrentRun::streams() : nullptr) {
    return (*streams)->get(this, make);
  }
  if (Resource* made = resource_.load(std::memory_order_acquire)) return *made;
  const std::lock_guard lock(mutex_);
  if (!owned_) owned_ = make();
  resource_.store(owned_.get(), std::memory_order_release);
  return *owned_;
}

Tensor Containers::variable(const detail::Node& node) {
  const std::string shared_name = text_attr(node, "shared_name");
  const DType dtype = node.attrs.get<DType>("dtype");
  const std::lock_guard lock(mutex_);
  Container& container = containers_[text_attr(node, "container")];
  Tensor& handle = container.variables[shared_name.empty() ? node.name : shared_name];
  if (!handle) {
    // A cell refers to its node, and a server's may outlive the sessions of that node's graph.
    struct Owner {
      std::shared_ptr<detail::GraphState> graph;
      void operator()(Resource* cell) const { delete cell; }
    };
    handle = make_handle(
        {new VariableCell(node, dtype, shape_changes_), Owner{node.graph->shared_from_this()}});
  }
  const VariableCell& cell = VariableCell::of(handle);
  require(cell.dtype() == dtype, "{}: it is {}, but shares its storage with the {} variable '{}'",
          describe(node), dtype, cell.dtype(), cell.name());
  return handle;
}

std::shared_ptr<LazyState> Containers::state_of(const detail::Node& node) {
  std::string name = text_attr(node, "shared_name");
  const Attr* by_node_name = node.attrs.find("use_node_name_sharing");
  if (name.empty() && by_node_name != nullptr && by_node_name->as<bool>()) name = node.name;
  if (name.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  auto& state = containers_[text_attr(node, "container")].states[node.op->type + ':' + name];
  if (!state) state = std::make_shared<LazyState>();
  return state;
}

void Containers::keep(const std::string& container, const void* key, std::shared_ptr<void> object) {
  const std::lock_guard lock(mutex_);
  containers_[container].kept[key].swap(object);
}

void Containers::clear(const std::string& container) {
  Container dropped;
  const std::lock_guard lock(mutex_);
  std::swap(dropped, containers_[container]);
}

NodeState& Resources::state_of(const detail::Node& node) {
  if (auto shared = containers_->state_of(node)) return **shared_states_.insert(shared).first;
  const bool is_stream =
      node.op->find_attr("seed2") != nullptr && node.op->find_attr("shared_name") == nullptr;
  return states_.try_emplace(&node, is_stream).first->second;
}

}  // namespace suiro
