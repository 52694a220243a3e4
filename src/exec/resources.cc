#include "exec/resources.h"

#include <set>

#include "core/fail.h"
#include "ops/state/variable_cell.h"

namespace suiro {

const Tensor& Resources::variable(const detail::Node& node) {
  const auto& shared_name = node.attrs.get<std::string>("shared_name");
  const DType dtype = node.attrs.get<DType>("dtype");
  Tensor& handle = variables_[node.attrs.get<std::string>("container") + ':' +
                              (shared_name.empty() ? node.name : shared_name)];
  if (!handle) handle = make_handle(std::make_shared<VariableCell>(node, dtype, shape_changes_));
  const VariableCell& cell = VariableCell::of(handle);
  require(cell.dtype() == dtype, "{}: it is {}, but shares its storage with the {} variable '{}'",
          describe(node), dtype, cell.dtype(), cell.name());
  return handle;
}

void Resources::lock_variables(std::vector<std::unique_lock<std::mutex>>& locks) const {
  std::set<const VariableCell*> in_address_order;  // As an update locks them.
  for (const auto& entry : variables_) {
    if (entry.second) in_address_order.insert(&VariableCell::of(entry.second));
  }
  for (const VariableCell* cell : in_address_order) locks.push_back(cell->lock());
}

NodeState& Resources::state_of(const detail::Node& node) {
  const Attr* name = node.attrs.find("shared_name");
  if (name == nullptr || name->as<std::string>().empty()) return states_[&node];
  const Attr* container = node.attrs.find("container");
  return shared_states_[fmt::format("{}:{}:{}", node.op->type,
                                    container == nullptr ? "" : container->as<std::string>(),
                                    name->as<std::string>())];
}

Resource& Resources::LazyState::get(FunctionRef<std::shared_ptr<Resource>()> make) {
  const std::lock_guard lock(mutex_);
  if (!resource_) resource_ = make();
  return *resource_;
}

}  // namespace suiro
