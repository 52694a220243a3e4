// A kernel that first rearranges its weights may keep the result for as long as they stay the
// same. The optimiser asks for that with one more input, which no node of a graph has.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "graph/kernel_context.h"

namespace suiro {

/// The trait of an op whose kernel prepares input 1 through PreparedWeights::of().
struct PreparesWeights {
  /// Whether keeping them can pay although a run uses them only once.
  bool pays_across_runs;
  /// Whether a node with these attrs prepares anything; null if all may.
  bool (*applies)(const Attrs& attrs) = nullptr;
};

/// One form of one constant or variable. Thread-safe.
class PreparedWeights final : public Resource {
 public:
  /// The bytes that those of one plan may still take.
  using Budget = std::shared_ptr<std::atomic<std::int64_t>>;

  /// `variable` is a handle, or no tensor for a constant.
  PreparedWeights(Tensor variable, Budget budget)
      : variable_(std::move(variable)), budget_(std::move(budget)) {}

  /// Input 1 as the `size` elements that `prepare` makes of it. No tensor if they are not kept.
  static Tensor of(const KernelContext& c, std::int64_t size, FunctionRef<void(Tensor&)> prepare);

 private:
  Tensor get(const Tensor& weights, std::int64_t size, FunctionRef<void(Tensor&)> prepare);

  Tensor variable_;
  Budget budget_;
  std::mutex mutex_;
  Tensor prepared_;
  std::optional<std::uint64_t> version_;
  bool has_room_ = false;
};

}  // namespace suiro
