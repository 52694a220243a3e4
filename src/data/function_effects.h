// What a dataset's function does besides computing its results, which limits how it may be run.
#pragma once

#include "graph/kernel_context.h"
#include "suiro/graph.h"

namespace suiro::data {

struct FunctionEffects {
  /// Those of the function that `attrs` name, and of the functions of the datasets that it makes.
  static FunctionEffects of(const Graph& graph, const Attrs& attrs);

  /// It uses variables, queues or other state, so each call must wait until its result is wanted.
  bool uses_state = false;
  bool calls_host = false;
  /// It has seeded random ops.
  bool draws = false;
  /// One of those is in a loop.
  bool draws_repeatedly = false;
};

}  // namespace suiro::data
