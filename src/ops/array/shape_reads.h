#pragma once

namespace suiro {

/// The trait of an op of one input whose output follows from that input's shape.
struct ReadsOnlyShape {};

}  // namespace suiro
