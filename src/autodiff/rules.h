#pragma once

#include <optional>

#include "graph/node.h"
#include "suiro/gradients.h"

namespace suiro {

/// The rule that differentiates `node`: the one that it names, or else its op's. An empty rule
/// means that no gradient flows; none at all, that the node cannot be differentiated.
std::optional<GradientRule> rule_for(const detail::Node& node);

}  // namespace suiro
