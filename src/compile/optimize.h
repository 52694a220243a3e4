#pragma once

#include <optional>
#include <span>

#include "exec/program.h"

namespace suiro {

/// What the runs of one optimised program have in common in a feed.
struct FeedTraits {
  Shape shape;
  /// The value of a scalar bool, such as the flag that chooses between training and inference.
  std::optional<bool> flag;
};

/// A faster program with the same results, for runs whose feeds are as `feeds` say and while
/// variables keep their declared shapes.
Program optimize(Program program, std::span<const FeedTraits> feeds);

}  // namespace suiro
