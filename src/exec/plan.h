#pragma once

#include <cstdint>
#include <vector>

#include "exec/program.h"

namespace suiro {

/// What running a step takes beyond the step itself.
struct StepPlan {
  /// The values that nothing reads after this step.
  std::vector<ValueId> releases;
  /// For kLoopBegin, the values that nothing reads once the loop is over.
  std::vector<ValueId> releases_after_loop;
  /// Bit i: input i is among `releases`.
  std::uint64_t dying_inputs = 0;
  /// The kLoopBegin and kLoopEnd of the loop that this step begins, tests or ends.
  int loop_begin = -1;
  int loop_end = -1;
};

/// A program that is ready to run. It never changes, so any number of runs may share it.
struct Plan {
  explicit Plan(Program source);

  Program program;
  /// One for each of the program's steps.
  std::vector<StepPlan> steps;
  /// For each value, whether a run computes it or is fed it; the rest are constants.
  std::vector<bool> is_computed;
  /// The feeds that nothing reads.
  std::vector<ValueId> unread_feeds;
};

}  // namespace suiro
