#pragma once

namespace suiro {

/// The trait of an op that takes each element from input 1 or input 2, as input 0 says.
struct SelectsElements {
  /// Otherwise a condition of another shape than the result's chooses whole rows.
  bool broadcasts = false;
};

}  // namespace suiro
