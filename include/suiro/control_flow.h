#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "suiro/gradients.h"
#include "suiro/graph.h"
#include "suiro/input.h"

namespace suiro {

/// Builds one branch of a cond, and returns its results.
using Branch = std::function<std::vector<Input>()>;

/// The results of `if_true` or of `if_false`, as the scalar `pred` decides in each run. Both are
/// called once, now. Nodes that they add run only when their branch is taken.
std::vector<Output> cond(const Input& pred, const Branch& if_true, const Branch& if_false,
                         const Name& name = {});

}  // namespace suiro
