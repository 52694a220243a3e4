#pragma once

#include <cstdint>
#include <utility>

#include "suiro/random.h"

namespace suiro {

/// The `seed` and `seed2` attrs for a random node that is about to be added to `graph`; both 0 if
/// nothing seeds it. With only a graph seed, the second is the number of nodes so far.
std::pair<std::int64_t, std::int64_t> derive_seeds(const Graph& graph, Seed seed);

}  // namespace suiro
