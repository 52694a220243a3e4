#pragma once

#include "exec/program.h"

namespace suiro {

/// Lets the terms of a gradient that is summed in a loop, or by chain_sums, wait and be added
/// several at a time. That changes rounding, so every plan of a run must have it.
void stack_terms(Program& program);

}  // namespace suiro
