// Ops that a program adds to the registry while it runs.
#pragma once

#include "graph/op_def.h"

namespace suiro {

/// A trait: the op's shape rule is not ours, so the executor checks it.
struct DefinedByUser {};

/// Makes registry() find `op` from now on. Its type must be new. Other threads may look ops up
/// meanwhile, but only one may add at a time.
void add_user_op(OpDef op);

}  // namespace suiro
