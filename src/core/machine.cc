#include "core/machine.h"

#include <sched.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <set>
#include <string>
#include <thread>

#include "core/cgroup.h"
#include "core/migration.h"

namespace suiro {
int usable_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  if (const int quota = cgroup_quota_cores(); quota > 0) cores = std::min(cores, quota);
  return std::max(cores, 1);
}

int physical_cores() {
  std::set<std::string> cores;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return usable_cores();
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    std::ifstream file("/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
                       "/topology/thread_siblings_list");
    std::string siblings;
    if (!(file >> siblings)) return usable_cores();
    cores.insert(siblings);
  }
#endif
  return cores.empty() ? usable_cores() : std::min(usable_cores(), static_cast<int>(cores.size()));
}

#ifdef __linux__

int current_core() { return sched_getcpu(); }

void leave_core(int core) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

#else

int current_core() { return -1; }
void leave_core(int /*core*/) {}

#endif

#if defined(__x86_64__)

void relax_processor() { __builtin_ia32_pause(); }
std::uint64_t float_mode() { return __builtin_ia32_stmxcsr(); }
void set_float_mode(std::uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode)); }
std::uint64_t flushing_denormals(std::uint64_t mode) { return mode | 0x8040; }

#elif defined(__aarch64__)

void relax_processor() { asm volatile("yield"); }
std::uint64_t float_mode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
std::uint64_t flushing_denormals(std::uint64_t mode) { return mode | 1U << 24; }

#else

void relax_processor() {}
std::uint64_t float_mode() { return 0; }
void set_float_mode(std::uint64_t /*mode*/) {}
std::uint64_t flushing_denormals(std::uint64_t mode) { return mode; }

#endif

namespace {

std::int64_t milliseconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

}  // namespace

std::int64_t exact_milliseconds() { return milliseconds_of(CLOCK_MONOTONIC); }

std::int64_t coarse_milliseconds() {
#ifdef CLOCK_MONOTONIC_COARSE
  return milliseconds_of(CLOCK_MONOTONIC_COARSE);
#else
  return exact_milliseconds();
#endif
}

}  // namespace suiro
