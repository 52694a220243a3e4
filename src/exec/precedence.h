// Which steps of a plan may go before which. A plan is a list, and is run as one until a step
// waits; only then is this worked out.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/plan.h"

namespace suiro {

/// A trait: the op runs steps of its own. It keeps its place among all other effects, and its
/// errors name their own nodes.
struct HoldsSteps {};

/// Whether the step may wait for something that a later step of its own run would bring about.
bool may_wait(const Step& step);

/// Whether running the op matters even if nothing reads its outputs: it writes, waits, checks or
/// calls the user. One that only draws random numbers or makes a handle does not.
bool has_side_effect(const OpDef& op);

/// A step comes after the steps whose values it reads, after those that its node depends on in the
/// graph, and after earlier ones with which it shares a variable or a table that either writes. The
/// passes through a loop do not overlap, and results come last.
struct Precedence {
  /// What could run while a step waits, from the least pressing to the most.
  enum class Gain : std::uint8_t { kNothing, kOtherWork, kQueueWork };

  explicit Precedence(const Plan& plan);

  Gain gain_of_overtaking(const Program& program, int step) const;

  /// For each vertex, those that must be done first, all of which are earlier. The steps are the
  /// first vertices. The rest are joins, which stand for nodes and are done once those before are.
  std::vector<std::vector<int>> before;
  /// For each step, the joins whose last step it is, in order.
  std::vector<std::vector<int>> joins_after;
  /// For each computed value, the steps that define or read it, in order. A loop that the value
  /// outlives counts as its kLoopEnd.
  std::vector<std::vector<int>> users;
  /// The same relation, by step.
  std::vector<std::vector<ValueId>> used;
};

}  // namespace suiro
