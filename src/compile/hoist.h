// Passes that move steps earlier, so that large values die sooner. They need no shapes, and so
// serve a first run too.
#pragma once

#include "exec/program.h"

namespace suiro {

/// Takes a value's shape as soon as the value exists. A gradient asks for many, long afterwards.
void hoist_shapes(Program& program);

/// Updates a large variable as soon as its gradient exists and nothing needs its old value. An
/// update passes no step that checks, waits or calls the user.
void hoist_updates(Program& program);

}  // namespace suiro
