#include "distributed/placement.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "core/fail.h"
#include "core/machine.h"
#include "core/thread_share.h"

namespace suiro::distributed {
namespace {

using Cores = std::bitset<1024>;

struct Seat {
  int host = 0;
  Cores cores;
};

#ifdef __linux__

/// None if they cannot be found.
Cores cores_of(pid_t process) {
  Cores cores;
  cpu_set_t allowed;
  if (sched_getaffinity(process, sizeof allowed, &allowed) != 0) return cores;
  for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &allowed);
  return cores;
}

void run_on(const Cores& cores) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (std::size_t core = 0; core < cores.size(); ++core) {
    if (cores[core]) CPU_SET(core, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

#else

Cores cores_of(pid_t /*process*/) { return {}; }
void run_on(const Cores& /*cores*/) {}

#endif

/// The number after `key` in a file of /proc about `process`, or -1.
int process_number(pid_t process, const char* file, const std::string& key) {
  std::ostringstream contents;
  contents << std::ifstream(fmt::format("/proc/{}/{}", process, file)).rdbuf();
  const std::string text = contents.str();
  const std::size_t found = text.find(key);
  return found == std::string::npos ? -1 : std::atoi(text.c_str() + found + key.size());
}

/// The cores of mpirun or its daemon, if that bound this rank though the user did not ask it to.
Cores cores_withheld_by_default() {
  if (std::getenv("OMPI_MCA_orte_bound_at_launch") == nullptr) return {};
  for (const char* request : {"hwloc_base_binding_policy", "hwloc_base_cpu_list",
                              "hwloc_base_cpu_set", "rmaps_rank_file_path", "orte_rankfile"}) {
    if (std::getenv(fmt::format("OMPI_MCA_{}", request).c_str()) != nullptr) return {};
  }
  const char* mapping = std::getenv("OMPI_MCA_rmaps_base_mapping_policy");
  if (mapping != nullptr && std::string_view(mapping).find('=') != std::string_view::npos) {
    return {};  // Such as slot:PE=4.
  }
  // Shells may stand between the launcher and this process.
  pid_t process = getppid();
  while (process_number(process, "environ", "OMPI_COMM_WORLD_RANK=") >= 0) {
    process = process_number(process, "status", "PPid:");
  }
  return process > 0 ? cores_of(process) : Cores();
}

std::vector<Cores> cores_on_this_host(Channel& channel) {
  std::vector<Cores> found;
  for (const Seat& seat : channel.allgather(Seat{channel.host(), cores_of(0)})) {
    if (seat.host == channel.host()) found.push_back(seat.cores);
  }
  return found;
}

/// Open MPI binds each rank to one core or one socket, which suits ranks of one thread.
void use_idle_cores(Channel& channel) {
  Cores used;
  for (const Cores& cores : cores_on_this_host(channel)) used |= cores;
  const Cores offered = cores_withheld_by_default();
  if ((offered & ~used).any()) run_on(offered);
}

int share_of_cores(Channel& channel) {
  const std::vector<Cores> neighbours = cores_on_this_host(channel);
  const Cores own = cores_of(0);
  const int usable = usable_cores();
  // A quota is shared even by ranks that have cores of their own.
  const bool has_quota = own.none() || usable < static_cast<int>(own.count());
  const auto rivals = std::count_if(neighbours.begin(), neighbours.end(), [&](const Cores& cores) {
    return has_quota || (cores & own).any();
  });
  return std::max(1, usable / static_cast<int>(rivals));
}

}  // namespace

void ask_for_prompt_wakeups() {
#ifdef SYS_sched_setattr
  // Linux's sched_attr. Since 6.12 the thread with the shorter slice goes first, and needs no
  // privilege for it.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_nanos, deadline, period;
  } settings{};
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof settings, 0) != 0) return;
  if (settings.policy != SCHED_OTHER) return;
  settings.slice_nanos = 300'000;
  syscall(SYS_sched_setattr, 0, &settings, 0);
#endif
}

Placement take_place(Channel& channel) {
  use_idle_cores(channel);
  set_thread_share(share_of_cores(channel));

  const std::vector<int> hosts = channel.allgather(channel.host());
  Placement place;
  place.local_rank =
      static_cast<int>(std::count(hosts.begin(), hosts.begin() + channel.rank(), channel.host()));
  std::map<int, int> sizes;
  for (const int host : hosts) ++sizes[host];
  place.local_size = sizes[channel.host()];
  for (const auto& [host, size] : sizes) {
    place.is_homogeneous &= size == place.local_size;
    if (size <= place.local_rank) continue;
    ++place.cross_size;
    if (host < channel.host()) ++place.cross_rank;
  }
  return place;
}

}  // namespace suiro::distributed
