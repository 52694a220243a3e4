#pragma once

#include "graph/op_def.h"

namespace suiro {

/// The trait of an op that all ranks run together. It has no kernel: in a program, one step starts
/// it and gives a handle for each output, and a step for each handle waits for the value.
struct CollectiveOp {
  /// Takes the op's inputs and attrs, and the attr `names` with a name for each input.
  const OpDef* start;
  const OpDef* finish;
};

/// An optional attr of a collective node, which says what each of its inputs is.
inline constexpr const char* kMemberLabelsAttr = "_member_labels";

}  // namespace suiro
