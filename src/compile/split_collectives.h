#pragma once

#include "exec/program.h"

namespace suiro {

/// Splits each collective into its start and its finish, and moves the start up to where its inputs
/// exist, so that the steps between run during the transfer. Starts keep their order, and stay
/// after any step whose effect could be seen. It needs no shapes, and every plan has it.
void split_collectives(Program& program);

}  // namespace suiro
