// Undoing broadcasting, for gradient rules.
#pragma once

#include "suiro/graph.h"

namespace suiro {

/// Sums `grad` down to the shape of `operand`. `grad` has the shape that `operand` and `other`
/// broadcast to; `other` may be that result itself. Adds no node where the static shapes show that
/// `operand` was not stretched, and no shape arithmetic where they show how it was.
Output unbroadcast(Output grad, Output operand, Output other);

}  // namespace suiro
