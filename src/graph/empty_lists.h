#pragma once

namespace suiro {

/// A trait of an op whose `N*T` inputs may hold no tensor, though N has no default.
struct TakesEmptyLists {};

}  // namespace suiro
