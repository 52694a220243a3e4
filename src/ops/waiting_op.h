#pragma once

#include <cstdint>

namespace suiro {

/// The trait of an op that may wait on a queue, or end the wait of another.
enum class UsesQueue : std::uint8_t { kPuts, kTakes, kCloses };

}  // namespace suiro
