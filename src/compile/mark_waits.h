#pragma once

#include "compile/prune.h"
#include "exec/program.h"

namespace suiro {

/// Sets Step::waits in the program that `subgraph` was lowered to.
void mark_waits(const Subgraph& subgraph, Program& program);

}  // namespace suiro
