#include "device/cards.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "core/fail.h"
#include "core/plugin.h"

namespace suiro {
namespace device {
namespace {

struct Cards {
  Mutex mutex;
  bool is_listed = false;
  std::uint64_t generation = 0;
  Platform* platform = nullptr;
  std::vector<Gpu> gpus;
  std::map<int, Card> open;

  Mutex counters_mutex;
  GpuCounters counters;
};

Cards& cards() {
  static auto& all = *new Cards;
  return all;
}

Platform& load_platform() {
  const std::string path = plugin_path("libsuiro.cuda.so");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr)
    fail(Code::kUnavailable, "its plugin is missing ({}); install suiro again", dlerror());
  const auto entry = reinterpret_cast<Platform* (*)(int)>(dlsym(library, "suiro_platform"));
  Platform* platform = entry == nullptr ? nullptr : entry(Platform::kVersion);
  if (platform == nullptr) {
    fail(Code::kUnavailable, "{} is of another version; install suiro again", path);
  }
  return *platform;
}

}  // namespace

GpuUse gpu_use() {
  const char* value = std::getenv("SUIRO_GPU");
  const std::string_view setting = value == nullptr ? "" : value;
  if (setting.empty() || setting == "0") return GpuUse::kNever;
  if (setting != "1" && setting != "all") {
    fail(Code::kBadValue, "SUIRO_GPU is '{}', but must be 0, 1 or all", setting);
  }
  return setting == "1" ? GpuUse::kWhereFaster : GpuUse::kAlways;
}

void count(std::int64_t GpuCounters::*counter, std::int64_t amount) {
  const std::lock_guard lock(cards().counters_mutex);
  cards().counters.*counter += amount;
}

Card& open_card(int index) {
  Cards& all = cards();
  const std::lock_guard lock(all.mutex);
  if (const auto found = all.open.find(index); found != all.open.end()) return found->second;
  return all.open.try_emplace(index, index, all.gpus.at(index), all.platform->open(index))
      .first->second;
}

bool has_lost_gpus() {
  const std::lock_guard lock(cards().mutex);
  return !cards().gpus.empty() && cards().generation != fork_generation();
}

}  // namespace device

std::vector<Gpu> list_gpus() {
  if (device::gpu_use() == device::GpuUse::kNever) return {};
  device::Cards& all = device::cards();
  const std::lock_guard lock(all.mutex);
  if (std::exchange(all.is_listed, true)) return all.gpus;
  try {
    all.generation = fork_generation();
    all.platform = &device::load_platform();
    all.gpus = all.platform->list();
  } catch (const Error& error) {
    std::fprintf(stderr, "suiro runs on the CPU, and uses no GPU: %s\n", error.what());
  }
  return all.gpus;
}

GpuCounters gpu_counters() {
  const std::lock_guard lock(device::cards().counters_mutex);
  return device::cards().counters;
}

}  // namespace suiro
