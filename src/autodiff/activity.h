#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "graph/flow_context.h"

namespace suiro {

inline std::int64_t key_of(Output output) {
  return static_cast<std::int64_t>(output.op().id()) << 32 | output.index();
}

/// The part of a graph through which some ys vary with some xs.
class Activity {
 public:
  /// Inside a loop, `caller` is its context, and earlier iterations count as constant.
  Activity(const std::vector<Output>& ys, const std::vector<Output>& xs,
           const std::vector<Output>& constants, const detail::FlowContext* caller);

  /// Whether the gradient by `value` is wanted.
  bool is_active(Output value) const { return values_.contains(key_of(value)); }
  /// Whether a gradient that reaches `value` goes on to the node that computes it.
  bool flows_through(Output value) const { return !constants_.contains(key_of(value)); }
  /// The nodes with an active input, newest first.
  const std::vector<detail::Node*>& nodes() const { return nodes_; }

 private:
  std::unordered_set<std::int64_t> constants_;
  std::unordered_set<std::int64_t> values_;
  std::vector<detail::Node*> nodes_;
};

}  // namespace suiro
