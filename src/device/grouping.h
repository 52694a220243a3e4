#pragma once

#include <span>
#include <vector>

#include "device/copies.h"

namespace suiro::device {

/// Steps that run together: a region, or else one step of the host's.
struct Stretch {
  std::vector<int> steps;
  /// kNone for the host.
  int card = kNone;
};

/// The steps in an order that gives the same results, and in which regions are long. A step of the
/// host's goes before the open region if it can, and else waits until something needs it.
std::vector<Stretch> group_steps(std::span<const PlacedStep> steps,
                                 const std::vector<ValueInfo>& values);

}  // namespace suiro::device
