#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/kernel_context.h"
#include "graph/node.h"

namespace suiro {

/// What a session keeps between runs: its variables, and the state of nodes such as random ops.
/// Plans point into it. Only one thread at a time may look things up.
class Resources {
 public:
  /// The handle of the variable that `node` declares.
  const Tensor& variable(const detail::Node& node);
  /// Nodes of one type that have the same `shared_name` attr share it.
  /// Adds the lock of every variable.
  void lock_variables(std::vector<std::unique_lock<std::mutex>>& locks) const;
  NodeState& state_of(const detail::Node& node);

  /// Changes when a variable leaves its declared shape, which outdates specialised plans.
  std::uint64_t shape_changes() const { return shape_changes_->load(std::memory_order_acquire); }

 private:
  class LazyState final : public NodeState {
   public:
    Resource& get(FunctionRef<std::shared_ptr<Resource>()> make) override;

   private:
    std::mutex mutex_;
    std::shared_ptr<Resource> resource_;
  };

  std::shared_ptr<std::atomic<std::uint64_t>> shape_changes_ =
      std::make_shared<std::atomic<std::uint64_t>>(0);
  std::unordered_map<std::string, Tensor> variables_;
  std::unordered_map<const detail::Node*, LazyState> states_;
  std::unordered_map<std::string, LazyState> shared_states_;
};

}  // namespace suiro
