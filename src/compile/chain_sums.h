#pragma once

#include "exec/program.h"

namespace suiro {

/// Adds each term of a long AddN as soon as it exists, in the same order, so that the terms need
/// not all be held. The gradient of an unrolled network then takes time and memory in proportion
/// to its length. It needs no shapes, and every plan has it.
void chain_sums(Program& program);

}  // namespace suiro
