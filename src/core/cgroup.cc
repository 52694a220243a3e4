#include "core/cgroup.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace suiro {
namespace {

bool lists_cpu(const std::string& names) {
  return ("," + names + ",").find(",cpu,") != std::string::npos;
}

/// Such as "/system.slice/train.service". Version 2 has one hierarchy, and it names no controller.
std::string own_cgroup(const std::string& root, bool is_version_2) {
  std::ifstream file(root + "/proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(file, number, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (is_version_2 ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return {};
}

int quota_cores_of(const std::string& folder) {
  std::string quota;
  std::string period;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  const long allowed = std::strtol(quota.c_str(), nullptr, 10);
  const long each = std::strtol(period.c_str(), nullptr, 10);
  return allowed > 0 && each > 0 ? static_cast<int>((allowed + each - 1) / each) : 0;
}

}  // namespace

int cgroup_quota_cores(const std::string& root) {
  int least = 0;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const bool is_version_2 = line.find(" - cgroup2 ") != std::string::npos;
    const bool is_version_1 = line.find(" - cgroup ") != std::string::npos;
    if (!is_version_2 && !(is_version_1 && lists_cpu(line.substr(line.rfind(' ') + 1)))) continue;
    // A container may be shown only the part of the hierarchy that is under `top`.
    std::string skipped;
    std::string top;
    std::string folder;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> folder;
    folder.insert(0, root);
    if (top == "/") top.clear();
    const std::string own = own_cgroup(root, is_version_2) + "/";
    std::string below = own.starts_with(top + "/") ? own.substr(top.size()) : "/";
    while (!below.empty()) {
      below.resize(below.rfind('/'));
      const int cores = quota_cores_of(folder + below);
      if (cores > 0) least = least == 0 ? cores : std::min(least, cores);
    }
  }
  return least;
}

}  // namespace suiro
