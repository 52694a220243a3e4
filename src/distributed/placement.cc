#include "distributed/placement.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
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

/// mpirun or its daemon. Shells may stand between that and this process.
pid_t launcher() {
  pid_t process = getppid();
  while (process_number(process, "environ", "OMPI_COMM_WORLD_RANK=") >= 0) {
    process = process_number(process, "status", "PPid:");
  }
  return process;
}

/// Open MPI 4 tells a rank of the user's requests in its environment.
bool is_bound_by_default_in_open_mpi_4() {
  if (std::getenv("OMPI_MCA_orte_bound_at_launch") == nullptr) return false;
  for (const char* request : {"hwloc_base_binding_policy", "hwloc_base_cpu_list",
                              "hwloc_base_cpu_set", "rmaps_rank_file_path", "orte_rankfile"}) {
    if (std::getenv(fmt::format("OMPI_MCA_{}", request).c_str()) != nullptr) return false;
  }
  const char* mapping = std::getenv("OMPI_MCA_rmaps_base_mapping_policy");
  // A mapping such as slot:PE=4 is a request too.
  return mapping == nullptr || std::string_view(mapping).find('=') == std::string_view::npos;
}

/// A text that the launcher holds about this job, or about this rank; empty if it has none. MPI has
/// loaded and started PMIx by now, whose standard fixes these layouts and numbers.
std::string pmix_text(const char* key, bool is_of_rank) {
  struct Process {
    std::array<char, 256> job;
    std::uint32_t rank;
  };
  struct Value {
    std::uint16_t type;
    char* text;
  };
  constexpr std::uint32_t kEveryRank = UINT32_MAX - 1;
  constexpr std::uint16_t kString = 3;
  using Get = int (*)(const Process*, const char*, const void*, std::size_t, Value**);
  const auto get = reinterpret_cast<Get>(dlsym(RTLD_DEFAULT, "PMIx_Get"));
  const char* job = std::getenv("PMIX_NAMESPACE");
  const char* rank = std::getenv("PMIX_RANK");
  if (get == nullptr || job == nullptr || rank == nullptr) return "";
  Process process{{}, is_of_rank ? static_cast<std::uint32_t>(std::atoi(rank)) : kEveryRank};
  std::string_view(job).copy(process.job.data(), process.job.size() - 1);
  Value* value = nullptr;
  if (get(&process, key, nullptr, 0, &value) != 0 || value->type != kString) return "";
  std::string text = value->text == nullptr ? "" : value->text;
  std::free(value->text);
  std::free(value);
  return text;
}

/// Open MPI 5 leaves no trace of them there, but marks a policy of its own choice IF-SUPPORTED.
bool is_bound_by_default_in_open_mpi_5() {
  if (std::getenv("PRTE_LAUNCHED") == nullptr) return false;
  const std::string binding = pmix_text("pmix.bindto", false);
  const std::string mapping = pmix_text("pmix.mapby", false);
  if (binding.find("IF-SUPPORTED") == std::string::npos || mapping.starts_with("PE-LIST") ||
      mapping.starts_with("BYUSER")) {
    return false;
  }
  // A mapping such as slot:PE=4 shows in mpirun's arguments, and on other hosts only in a binding
  // to several cores. A rank's place reads like SK0:CR0-3:HT0-7.
  const pid_t process = launcher();
  if (process_number(process, "cmdline", ":PE=") > 0 ||
      process_number(process, "cmdline", ":pe=") > 0) {
    return false;
  }
  const std::string place = pmix_text("pmix.locstr", true);
  const std::size_t cores = place.find("CR");
  return !binding.starts_with("CORE") || place.find_first_of(",-", cores) >= place.find(':', cores);
}

/// The cores of mpirun or its daemon, if that bound this rank though the user did not ask it to.
Cores cores_withheld_by_default() {
  if (!is_bound_by_default_in_open_mpi_4() && !is_bound_by_default_in_open_mpi_5()) return {};
  const pid_t process = launcher();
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
