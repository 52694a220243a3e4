#pragma once

#include <span>

#include "exec/program.h"

namespace suiro {

/// A faster program with the same results, for runs whose feeds have `feed_shapes` and while
/// variables keep their declared shapes.
Program optimize(Program program, std::span<const Shape> feed_shapes);

}  // namespace suiro
