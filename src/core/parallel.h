// The process's one thread pool. A result must not depend on how work is split among threads: cut
// a reduction into tasks by the problem's size alone, and combine them in task order.
#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace suiro {

/// How many threads parallel work started on this thread may use, itself included.
int thread_count();

/// Calls `body(begin, end)` on ranges that together cover [0, count), at most one for each thread;
/// a thread tends to get the same part every time, and so finds it in its cache. `nanos_each`
/// estimates the time for one item: work of a microsecond or a few stays on the caller, as does
/// work that is nested or finds the pool busy. An exception from `body` reaches the caller.
void parallel_for(std::int64_t count, double nanos_each,
                  FunctionRef<void(std::int64_t, std::int64_t)> body);

/// Calls `body(task)` for each task in [0, count), handing the next to whichever thread is free.
void parallel_tasks(std::int64_t count, double nanos_each, FunctionRef<void(std::int64_t)> body);

/// Sets this thread up for kernels: limits thread_count(), unless `threads` is 0, and flushes
/// denormals to zero as TensorFlow does.
class ComputeScope {
 public:
  explicit ComputeScope(int threads);
  ComputeScope(const ComputeScope&) = delete;
  ComputeScope& operator=(const ComputeScope&) = delete;
  ~ComputeScope();

 private:
  int outer_threads_;
  std::uint64_t outer_float_mode_;
};

}  // namespace suiro
