#pragma once

#include <span>

#include "graph/node.h"

namespace suiro::detail {

/// Finds the conds and loops that imported `nodes` form, and gives each node its context, so that
/// they can be differentiated. Each node follows its inputs, and all lie within `base`.
void recover_contexts(std::span<Node* const> nodes, FlowContext* base);

}  // namespace suiro::detail
