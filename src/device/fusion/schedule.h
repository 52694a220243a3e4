// Joining a computation's roots into kernels, and putting those and its library calls in order.
#pragma once

#include <optional>
#include <vector>

#include "device/fusion/computation.h"
#include "device/fusion/roots.h"

namespace suiro::device {

/// Roots that one sweep computes. Without a domain all have `size` elements. With one, each has an
/// element for every row or for every place of the domain, and reads the others only there. A
/// scatter and a library call are each alone.
struct Group {
  std::int64_t size = 0;
  std::optional<Domain> domain;
  std::vector<NodeId> members;
  std::vector<BufferId> reads;
  std::vector<BufferId> writes;
};

struct Schedule {
  std::vector<Usage> usages;
  /// The computation's, and then those that carry values between groups.
  std::vector<Buffer> buffers;
  /// For each node; kNone unless it is stored.
  std::vector<BufferId> buffer_of;
  /// In the order that they may run.
  std::vector<Group> groups;
};

/// It may add nodes, for copies.
Schedule schedule(Computation& computation);

}  // namespace suiro::device
