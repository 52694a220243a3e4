// A forked child has none of its parent's other threads, so a lock that one of them held would
// never be released. A fork therefore waits for the updates and the planning that are under way.
#pragma once

namespace suiro {

class PlanCache;

/// From the first call to the second, every fork holds the locks of `plans`.
void guard_from_forks(PlanCache& plans);
void stop_guarding_from_forks(PlanCache& plans);

}  // namespace suiro
