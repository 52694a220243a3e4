// The form that a run takes between the graph and the plan: steps in the order that they happen,
// over values that are each defined once. Variables are handles that steps read and write; Switch,
// Identity and control edges are gone, leaving only the order and each step's guard.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "graph/kernel_context.h"
#include "graph/node.h"

namespace suiro {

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

  ValueId add_value(ValueInfo info) {
    values.push_back(std::move(info));
    return static_cast<ValueId>(values.size()) - 1;
  }
  ValueId add_constant(const Tensor& value) {
    return add_value({.dtype = value.dtype(), .shape = value.shape(), .value = value});
  }

  /// One step a line.
  std::string to_string() const;
};

}  // namespace suiro
