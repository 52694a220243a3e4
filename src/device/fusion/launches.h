// A schedule as the card sees it: launches in order, over one arena.
#pragma once

#include <vector>

#include "device/fusion/kernel_text.h"

namespace suiro::device {

struct Launch {
  /// A library call's node, whose words are its two operands, its result and any workspace.
  NodeId call = kNone;
  KernelLaunch kernel;
};

struct LaunchPlan {
  std::vector<Launch> launches;
  std::vector<Buffer> buffers;
  /// Each buffer's place in the arena; kNone if it has none. The feeds come first, then the
  /// failures and then the fetches, so one copy each way serves a run.
  std::vector<std::int64_t> offsets;
  std::int64_t fetches_end = 0;
  std::int64_t arena_bytes = 0;
  /// Whether any launch uses a buffer.
  std::vector<bool> is_used;
};

LaunchPlan plan_launches(Computation& computation);

}  // namespace suiro::device
