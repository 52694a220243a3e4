#pragma once

#include <string>

namespace suiro {

/// A trait of the op that stands in for an imported node which suiro cannot run.
struct Unsupported {
  /// What rules it out, such as "T = DT_BFLOAT16"; empty if the op itself is unknown.
  std::string detail;
};

}  // namespace suiro
