// The limits that Linux's control groups put on this process.
#pragma once

#include <string>

namespace suiro {

/// The least CPU quota of this process's cgroup and of those above it, in cores and rounded up; 0
/// if none has one. `root` comes before each path that is read.
int cgroup_quota_cores(const std::string& root = "");

}  // namespace suiro
