#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/mutex.h"
#include "graph/kernel_context.h"
#include "graph/node.h"
#include "ops/prepared_weights.h"

namespace suiro {

/// The state of a node, made on first use. Thread-safe.
class LazyState final : public NodeState {
 public:
  /// A random op's stream is its iterator's, where it runs in a dataset's function.
  explicit LazyState(bool is_stream = false) : is_stream_(is_stream) {}

  Resource& get(FunctionRef<std::shared_ptr<Resource>()> make) override;

 private:
  bool is_stream_;
  Mutex mutex_;
  std::shared_ptr<Resource> owned_;
  std::atomic<Resource*> resource_ = nullptr;
};

/// The state that is known by name: variables, and the queues, tables, readers and iterators that
/// have a `shared_name`. A session has its own, or shares its server's. Thread-safe.
class Containers {
 public:
  /// The handle of the variable that `node` declares.
  Tensor variable(const detail::Node& node);
  /// Null if the node shares nothing.
  std::shared_ptr<LazyState> state_of(const detail::Node& node);
  /// Keeps `object`, in place of the last one of that `key`, until the container is cleared.
  void keep(const std::string& container, const void* key, std::shared_ptr<void> object);
  /// Plans that were made before go on using what it held.
  void clear(const std::string& container);

  /// Changes when a variable leaves its declared shape, which outdates specialised plans.
  std::uint64_t shape_changes() const { return shape_changes_->load(std::memory_order_acquire); }

 private:
  struct Container {
    std::unordered_map<std::string, Tensor> variables;
    std::unordered_map<std::string, std::shared_ptr<LazyState>> states;
    std::map<const void*, std::shared_ptr<void>> kept;
  };

  std::shared_ptr<std::atomic<std::uint64_t>> shape_changes_ =
      std::make_shared<std::atomic<std::uint64_t>>(0);
  Mutex mutex_;
  std::map<std::string, Container> containers_;
};

/// What a session keeps between runs: its variables, and the state of nodes such as random ops.
/// Plans point into it. Only one thread at a time may look things up.
class Resources {
 public:
  /// From now on, named state is that of `server`.
  void join(const std::shared_ptr<Containers>& server) { server_ = containers_ = server; }
  /// Null unless it has joined one.
  const std::shared_ptr<Containers>& server() const { return server_; }

  Tensor variable(const detail::Node& node) { return containers_->variable(node); }
  NodeState& state_of(const detail::Node& node);
  std::uint64_t shape_changes() const { return containers_->shape_changes(); }
  const std::shared_ptr<WeightStore>& weights() const { return weights_; }

 private:
  std::shared_ptr<Containers> containers_ = std::make_shared<Containers>();
  std::shared_ptr<Containers> server_;
  std::shared_ptr<WeightStore> weights_ = std::make_shared<WeightStore>();
  std::unordered_map<const detail::Node*, LazyState> states_;
  std::unordered_set<std::shared_ptr<LazyState>> shared_states_;
};

}  // namespace suiro
