#include "session/forking.h"

#include <pthread.h>

#include <unordered_set>

#include "core/memory.h"
#include "session/plan_cache.h"

namespace suiro {
namespace {

struct Guarded {
  std::mutex mutex;
  std::unordered_set<PlanCache*> caches;
  std::vector<std::unique_lock<std::mutex>> held;
};

Guarded& guarded();

void before_fork() {
  guarded().mutex.lock();
  for (PlanCache* plans : guarded().caches) plans->lock_all(guarded().held);
}

void after_fork() {
  guarded().held.clear();
  guarded().mutex.unlock();
}

Guarded& guarded() {
  static auto* const instance = [] {
    // An update may allocate, so the allocator must be locked last, and hence be set up first.
    release_cached_blocks();
    pthread_atfork(before_fork, after_fork, after_fork);
    return new Guarded;
  }();
  return *instance;
}

}  // namespace

void guard_from_forks(PlanCache& plans) {
  const std::lock_guard lock(guarded().mutex);
  guarded().caches.insert(&plans);
}

void stop_guarding_from_forks(PlanCache& plans) {
  const std::lock_guard lock(guarded().mutex);
  guarded().caches.erase(&plans);
}

}  // namespace suiro
