#pragma once

#include <span>

#include "exec/program.h"
#include "exec/resources.h"
#include "suiro/session.h"

namespace suiro {

/// The program that computes `fetches` just as the graph says, assuming nothing about shapes. It
/// has one result for each fetch that is not an Operation. The caller holds the graph's lock.
Program lower(std::span<const Fetch> fetches, std::span<const Output> feeds, Resources& resources);

}  // namespace suiro
