#pragma once

namespace suiro {

/// Sets the threads that parallel work uses where a session does not say, for a process that shares
/// its cores with others.
void set_thread_share(int threads);

}  // namespace suiro
