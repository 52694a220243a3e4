// The form that a run takes between the graph and the plan: steps in the order that they happen,
// over values that are each defined once. Variables are handles that steps read and write; Switch,
// Identity and control edges are gone, leaving only the order and each step's guard.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "graph/kernel_context.h"
#include "graph/node.h"

namespace suiro {

class WeightStore;

using ValueId = int;

/// The scalar `predicate` is `expected`.
struct Condition {
  ValueId predicate;
  bool expected;

  friend bool operator==(const Condition&, const Condition&) = default;
  friend bool operator<(const Condition& a, const Condition& b) {
    return a.predicate != b.predicate ? a.predicate < b.predicate : a.expected < b.expected;
  }
};

/// Conditions that must all hold. They are tested in order: a predicate is computed only if the
/// conditions before it hold.
using Guard = std::vector<Condition>;

inline bool contains(const Guard& guard, Condition condition) {
  return std::find(guard.begin(), guard.end(), condition) != guard.end();
}
/// Whether `weaker` holds wherever `guard` does.
inline bool implies(const Guard& guard, const Guard& weaker) {
  return std::all_of(weaker.begin(), weaker.end(), [&](Condition c) { return contains(guard, c); });
}

enum class StepKind : std::uint8_t {
  kKernel,
  /// Outputs: the input whose case holds, its index, and whether there was one.
  kMerge,
  /// Outputs: the loop's variables, which start as the inputs.
  kLoopBegin,
  /// Leaves the loop unless its input is true. The variables are all that outlives a loop.
  kLoopTest,
  /// Sets the loop's variables to its inputs, and goes back to just after kLoopBegin.
  kLoopEnd,
  /// Its input is the next result of the run.
  kResult,
};

/// A kernel call that a pass has joined with others.
struct StepPart {
  const OpDef* op;
  const detail::Node* node;
};

struct Step {
  StepKind kind = StepKind::kKernel;
  const OpDef* op = nullptr;
  Attrs attrs;
  /// The node to blame for a failure.
  const detail::Node* node = nullptr;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  Guard guard;
  /// For kMerge, when each input is the one.
  std::vector<Guard> cases;
  NodeState* state = nullptr;
  /// The shape rule has accepted exactly the inputs that a run will bring.
  bool is_checked = false;
  /// For an op on a stack or TensorArray all of whose users are known, the handle that made it.
  ValueId container = -1;
  /// A bit for each waiting op that it comes after and that some effect of the run does not. Work
  /// that is shared with such a step is held up with it.
  std::uint64_t waits = 0;
  /// The calls that fusion made this step of, in order; empty if it is just one.
  std::vector<StepPart> parts;

  /// `parts`, or the step itself.
  std::vector<StepPart> all_parts() const {
    return parts.empty() ? std::vector{StepPart{op, node}} : parts;
  }
  /// Notes that this step now does the work of `other` too.
  void take_on(const Step& other) {
    parts = all_parts();
    for (const StepPart part : other.all_parts()) parts.push_back(part);
  }

  /// Calls `visit` on each value that the step reads, predicates included.
  template <class Self, class Visit>
  static void for_each_use(Self& step, const Visit& visit) {
    for (auto& input : step.inputs) visit(input);
    for (auto& condition : step.guard) visit(condition.predicate);
    for (auto& guard : step.cases) {
      for (auto& condition : guard) visit(condition.predicate);
    }
  }
};

struct Program {
  /// What is certain of each value. One that no step defines and that is not fed is a constant.
  std::vector<ValueInfo> values;
  std::vector<Step> steps;
  std::vector<ValueId> feeds;
  /// The nodes of the feeds, and of the graph's own constants and variables, by increasing value.
  std::vector<std::pair<ValueId, const detail::Node*>> sources;
  /// What the session's plans share.
  std::shared_ptr<WeightStore> weights;

  ValueId add_value(ValueInfo info) {
    values.push_back(std::move(info));
    return static_cast<ValueId>(values.size()) - 1;
  }
  ValueId add_constant(const Tensor& value) {
    return add_value({.dtype = value.dtype(), .shape = value.shape(), .value = value});
  }

  /// Null unless `id` is among `sources`.
  const detail::Node* source_of(ValueId id) const;

  /// One feed or step a line, as docs/debugging.md describes.
  std::string to_string() const;
};

/// The node that the user wrote: `node` itself, or the one whose gradient it is part of.
inline const detail::Node& forward_node(const detail::Node& node) {
  return node.gradient_of == nullptr ? node : forward_node(*node.gradient_of);
}

}  // namespace suiro
