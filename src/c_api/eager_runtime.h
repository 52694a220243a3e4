// Running single ops by calling their kernels, with no plan.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "c_api/op_request.h"
#include "core/mutex.h"
#include "exec/resources.h"
#include "suiro/session.h"

namespace suiro {
class PlanCache;
}

namespace suiro::c_api {

/// The state of one TFE_Context. Thread-safe.
class EagerRuntime {
 public:
  /// An op with its attrs and its inputs' types, checked once as the one node of a small graph.
  struct Prepared {
    Graph graph;
    const detail::Node* node = nullptr;
    Resources own_resources;
    NodeState* state = nullptr;
    /// The handle of a variable that has a shared name.
    Tensor variable;
    /// Resources refer to the node that made them, so it is never forgotten.
    bool makes_resources = false;
  };

  explicit EagerRuntime(const SessionOptions& options);

  std::shared_ptr<const Prepared> prepare(const OpRequest& request, std::span<const Tensor> inputs);
  /// The results may refer to this runtime, if they are resources.
  std::vector<Tensor> run(const Prepared& op, std::span<const Tensor> inputs);
  /// Forgets every op that makes no resources.
  void clear();

 private:
  std::shared_ptr<Prepared> build(const OpRequest& request, std::span<const Tensor> inputs);
  std::vector<Tensor> run_kernel(const Prepared& op, std::span<const Tensor> inputs);

  SessionOptions options_;
  /// Empty, but kernels that wait expect a run to have some.
  std::shared_ptr<PlanCache> plans_;
  const std::atomic<bool> is_closed_ = false;
  SharedMutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Prepared>> prepared_;
  std::size_t stateless_count_ = 0;
  /// Those that have shared names.
  Resources resources_;
};

}  // namespace suiro::c_api
