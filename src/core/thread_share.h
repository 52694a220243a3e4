#pragma once

namespace suiro {

/// Sets the threads that parallel work uses where a session does not say, for a process that shares
/// its cores with others.
void set_thread_share(int threads);

/// How many of thread_count() will share work that takes one thread `nanos`.
int threads_for(double nanos);

}  // namespace suiro
