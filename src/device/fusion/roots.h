// Which values are computed once, by one kernel. The rest are computed wherever they are read.
#pragma once

#include <vector>

#include "device/fusion/computation.h"

namespace suiro::device {

struct Usage {
  bool is_live = false;
  bool is_root = false;
  /// It depends on no buffer and is short, so expressions compute it even if it is a root.
  bool is_arithmetic = false;
  /// The size of its expression, down to the roots. It bounds a kernel's arguments.
  int weight = 1;
  /// The last root whose expression reads it.
  NodeId last_reader = kNone;
};

/// One for each node.
std::vector<Usage> choose_roots(const Computation& computation);

/// An array that a library reads: a stored node, from `offset` bytes on.
struct StoredArray {
  NodeId node;
  std::int64_t offset;
};
StoredArray library_operand(const Computation& computation, NodeId id);

inline bool is_library_call(const Node& node) {
  return node.kind == NodeKind::kProduct || node.kind == NodeKind::kConvolution;
}

}  // namespace suiro::device
