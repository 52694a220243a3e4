// Where the system allows it, a thread can see which core it is on, and leave it.
#pragma once

namespace suiro {

/// -1 if it cannot be told.
int current_core();

/// Moves this thread to another of the cores that it may use. It is free to come back.
void leave_core(int core);

}  // namespace suiro
