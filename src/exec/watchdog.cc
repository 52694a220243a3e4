#include "exec/watchdog.h"

#include <system_error>
#include <thread>
#include <unordered_set>

#include "core/mutex.h"

namespace suiro {
namespace {

constexpr std::chrono::milliseconds kLookInterval{25};
constexpr int kQuietLooksBeforeLeaving = 40;

/// The fork_generation() of the process in which the thread runs, or 0.
std::atomic<std::uint64_t> watchdog_generation = 0;

struct WatchList {
  Mutex mutex;
  std::unordered_set<Watched*> all;
};

WatchList& watch_list() {
  static auto* const instance = new WatchList;  // The thread may outlive static objects.
  return *instance;
}

void keep_watch() {
  for (int quiet_looks = 0;;) {
    std::this_thread::sleep_for(kLookInterval);
    const std::lock_guard lock(watch_list().mutex);
    // Said before the last look, so that whoever becomes busy after it starts another thread.
    if (++quiet_looks == kQuietLooksBeforeLeaving) watchdog_generation = 0;
    for (Watched* watched : watch_list().all) {
      if (watched->look()) quiet_looks = 0;
    }
    if (quiet_looks == kQuietLooksBeforeLeaving) return;
    watchdog_generation = fork_generation();
  }
}

}  // namespace

void start_watching(Watched& watched) {
  const std::lock_guard lock(watch_list().mutex);
  watch_list().all.insert(&watched);
}

void stop_watching(Watched& watched) {
  const std::lock_guard lock(watch_list().mutex);
  watch_list().all.erase(&watched);
}

void rouse_watchdog() {
  if (watchdog_generation == fork_generation()) [[likely]]
    return;
  const std::lock_guard lock(watch_list().mutex);
  if (watchdog_generation == fork_generation()) return;
  try {
    std::thread(keep_watch).detach();
    watchdog_generation = fork_generation();
  } catch (const std::system_error&) {
    return;  // Most runs need none, and the next will try again.
  }
}

}  // namespace suiro
