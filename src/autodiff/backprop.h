#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "autodiff/activity.h"
#include "suiro/gradients.h"

namespace suiro {

class Tape;

/// One backward sweep over the active nodes. A cond is differentiated node by node, with Merge and
/// Switch changing places; a loop is differentiated as a whole, by a loop that runs backwards.
class Backprop {
 public:
  /// Adds nodes in the current context, wherever the node being differentiated allows.
  explicit Backprop(const Activity& activity);

  /// Adds a term to the gradient by `value`.
  void add(Output value, const Gradient& term);
  void run();
  /// The sum of the terms so far.
  Gradient total(Output value);

 private:
  using Nodes = std::span<detail::Node* const>;

  /// The context in which to differentiate the nodes of `context`.
  detail::FlowContext* mirror(detail::FlowContext* context);
  /// The outermost loop around `node` that lies within `level` and not around the caller.
  detail::LoopContext* loop_below(const detail::LoopContext* level, const detail::Node& node) const;

  void sweep(Nodes nodes, const detail::LoopContext* level);
  void differentiate(detail::Node& node);
  void apply_rule(detail::Node& node, std::vector<Gradient> of_outputs);
  void split_between_branches(const detail::Node& merge, const Gradient& gradient);
  void join_branches(const detail::Node& fork, const Gradient& gradient);

  // In backprop_loop.cc.
  void differentiate_loop(detail::LoopContext& forward, Nodes nodes);
  Gradient accumulate(detail::LoopContext& backward, Output invariant, const Gradient& term);

  const Activity& activity_;
  detail::FlowContext* caller_;
  std::string source_;
  std::unordered_map<std::int64_t, std::vector<Gradient>> terms_;
  std::unordered_map<const detail::FlowContext*, detail::FlowContext*> mirrors_;
  std::unordered_map<const detail::LoopContext*, Tape*> tapes_;
};

}  // namespace suiro
