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
#include "kernels/gemm.h"

namespace suiro {

/// The trait of an op whose kernel prepares input 1 through PreparedWeights::of().
struct PreparesWeights {
  /// Nodes whose attrs give different numbers prepare them differently. Null if all do so alike.
  std::int64_t (*variety)(const Attrs& attrs) = nullptr;

  std::int64_t variety_of(const Attrs& attrs) const {
    return variety == nullptr ? 0 : variety(attrs);
  }
};

/// What all the plans of one session derive from its weights, so that each is kept once: prepared
/// forms, under a budget, and folded constants. Thread-safe.
class WeightStore {
 public:
  /// `constant`, or an identical tensor that another plan has.
  Tensor shared(const Tensor& constant);
  /// Frees the constants that no plan has any more.
  void drop_unused_constants();

 private:
  friend class PreparedWeights;

  /// The variable's cell or the constant's elements, the op and its variety, the columns and size
  /// prepared, and enough of the weights' sizes to tell their shape.
  using Key = std::tuple<const void*, const OpDef*, std::int64_t, std::int64_t, std::int64_t,
                         std::int64_t, std::int64_t>;

  struct Form {
    /// Keeps the key's address from being given to anything else.
    Tensor source;
    std::int64_t bytes = 0;
    std::uint64_t last_used = 0;
    /// No tensor while it is being made.
    Tensor prepared = {};
    std::uint64_t version = 0;
  };

  /// Frees forms that were last used before `time`, if that leaves room for `bytes` in `budget`.
  bool make_room(std::int64_t bytes, std::int64_t budget, std::uint64_t time);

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
  /// `source` is the constant, or the variable's handle. Weights that one run uses again and again
  /// are worth more memory.
  PreparedWeights(Tensor source, std::shared_ptr<WeightStore> store, bool recur)
      : source_(std::move(source)), store_(std::move(store)), recur_(recur) {}

  /// Input 1 as the `size` elements that `prepare` makes of it, for a result of so many `columns`.
  /// No tensor if they are not kept.
  static Tensor of(const KernelContext& c, std::int64_t columns, std::int64_t size,
                   FunctionRef<void(Tensor&)> prepare);
  /// `weights`, which lie in input 1, as kernels::pack_right() leaves them, if they are kept and
  /// that changes no bit of a result.
  template <class T>
  static Tensor packed(const KernelContext& c, const kernels::GemmShape& shape, const T* weights) {
    // Smaller weights stay in the first-level cache as they are.
    constexpr std::int64_t kLeastElements = 4096;
    if (shape.depth * shape.columns < kLeastElements || !kernels::allows_packing<T>(shape)) {
      return {};
    }
    return of(c, shape.columns, kernels::packed_size<T>(shape),
              [&](Tensor& out) { kernels::pack_right(shape, weights, out.data<T>()); });
  }

 private:
  Tensor get(const KernelContext& c, std::int64_t columns, std::int64_t size,
             FunctionRef<void(Tensor&)> prepare);

  Tensor source_;
  std::shared_ptr<WeightStore> store_;
  bool recur_;
  /// When the store last had no room. Only forms that have lain unused since then make way, so a
  /// network that is larger than the budget keeps a part, and does not keep replacing it.
  std::uint64_t last_refused_ = 0;
};

}  // namespace suiro
