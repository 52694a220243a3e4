// Traits that hold no data, and only tell the optimiser what an op computes.
#pragma once

namespace suiro {

/// Its output is the sum of its inputs, which have one shape, from the first to the last.
struct SumsInputs {};

/// Its output is zeros, whatever its input holds.
struct GivesZeros {};

}  // namespace suiro
