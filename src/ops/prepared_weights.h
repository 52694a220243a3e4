// A kernel that first rearranges its weights may keep the result for as long as they stay the
// same. The optimiser asks for that with one more input, which no node of a graph has.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "core/mutex.h"
#include "graph/kernel_context.h"

namespace suiro {

/// The trait of an op whose kernel prepares input 1 through PreparedWeights::of().
struct PreparesWeights {
  /// Whether keeping them can pay although a run uses them only once.
  bool pays_across_runs;
  /// Whether a node with these attrs prepares anything; null if all may.
  bool (*applies)(const Attrs& attrs) = nullptr;
};

/// What all the plans of one session derive from its weights, so that each is kept once: prepared
/// forms, under one budget, and folded constants. Thread-safe.
class WeightStore {
 public:
  /// `constant`, or an identical tensor that another plan has.
  Tensor shared(const Tensor& constant);
  /// Frees the constants that no plan has any more.
  void drop_unused_constants();

 private:
  friend class PreparedWeights;

  /// The variable's cell or the constant's elements, the op, the size prepared, and enough of the
  /// weights' sizes to tell their shape.
  using Key =
      std::tuple<const void*, const OpDef*, std::int64_t, std::int64_t, std::int64_t, std::int64_t>;

  struct Form {
    /// Keeps the key's address from being given to anything else.
    Tensor source;
    std::int64_t bytes = 0;
    std::uint64_t last_used = 0;
    /// No tensor while it is being made.
    Tensor prepared = {};
    std::uint64_t version = 0;
  };

  /// Frees forms that were last used before `time`, if that leaves room for `bytes`.
  bool make_room(std::int64_t bytes, std::uint64_t time);

  Mutex mutex_;
  std::map<Key, Form> forms_;
  std::int64_t bytes_ = 0;
  std::uint64_t clock_ = 0;
  /// By their size in bytes.
  std::multimap<std::size_t, Tensor> constants_;
};

/// One plan's way to the prepared forms of one constant or variable. Thread-safe.
class PreparedWeights final : public Resource {
 public:
  /// `source` is the constant, or the variable's handle.
  PreparedWeights(Tensor source, std::shared_ptr<WeightStore> store)
      : source_(std::move(source)), store_(std::move(store)) {}

  /// Input 1 as the `size` elements that `prepare` makes of it. No tensor if they are not kept.
  static Tensor of(const KernelContext& c, std::int64_t size, FunctionRef<void(Tensor&)> prepare);

 private:
  Tensor get(const OpDef& op, const Tensor& weights, std::int64_t size,
             FunctionRef<void(Tensor&)> prepare);

  Tensor source_;
  std::shared_ptr<WeightStore> store_;
  /// When the store last had no room. Only forms that have lain unused since then make way, so a
  /// network that is larger than the budget keeps a part, and does not keep replacing it.
  std::uint64_t last_refused_ = 0;
};

}  // namespace suiro
