// Looking at values, and checking them, as a graph runs.
#pragma once

#include <string>
#include <vector>

#include "suiro/graph.h"
#include "suiro/input.h"

#pragma GCC visibility push(default)

namespace suiro {

/// Fails the run unless the scalar `condition` is true. The error shows the first `summarize`
/// elements of each of `data`.
Operation assert_that(const Input& condition, const std::vector<Input>& data, int summarize = 3,
                      const Name& name = {});

/// A node that fails the run at the first NaN or infinity in any real tensor that the graph has so
/// far, inside branches and loops too. Running it computes all of them.
Operation add_check_numerics_ops(const Graph& graph = default_graph());

}  // namespace suiro

#pragma GCC visibility pop
