// A forked child has only the thread that forked, so it must find nothing locked or half changed
// by another. A fork therefore waits until no thread holds a Mutex (core/mutex.h).
#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace suiro {

/// No fork happens between a thread's first call and the matching second. They nest. In between,
/// the thread must not wait for Python, nor for a thread that has yet to make the first call.
void block_forks();
void allow_forks();

/// A number that no other thread has had, here or in an ancestor before it forked. Never 0.
std::uint64_t thread_serial();
/// Whether that thread stayed behind in an ancestor.
bool was_lost_in_fork(std::uint64_t serial);
/// A number that is another in a forked child. Never 0.
std::uint64_t fork_generation();

/// Marks work that a child could not take up halfway, and that may call Python or wait for ever,
/// such as making a dataset's next element.
class LongWork {
 public:
  /// Waits while such work is paused, unless it is part of other work or `is_urgent()`.
  explicit LongWork(FunctionRef<bool()> is_urgent);
  LongWork();
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;
  ~LongWork();

  /// Call it before a fork. It keeps new work from starting, and gives what other threads have
  /// under way a second to end. Work that outlasts that is not waited for again.
  static void pause();
  /// Call it after the fork, in the parent.
  static void resume();
};

}  // namespace suiro
