#pragma once

#include "device/placement.h"

namespace suiro::device {

/// A step that knows where it runs.
struct PlacedStep {
  Step step;
  Site site = Site::kHost;
  int card = kNone;
  const Form* form = nullptr;
  /// The values that it must have in the host's memory.
  std::vector<ValueId> host_values;
};

/// The program's steps, with copies between the host's and the cards'. It adds values to `values`.
std::vector<PlacedStep> add_copies(const Program& program, const Placement& placement,
                                   std::vector<ValueInfo>& values);

}  // namespace suiro::device
