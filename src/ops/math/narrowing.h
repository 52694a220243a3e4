// A product can leave out columns that nothing reads. The optimiser asks for that with a narrower
// output and an attr, which no node of a graph has.
#pragma once

#include "graph/kernel_context.h"

namespace suiro {

/// The trait of such an op.
struct SkipsColumns {
  /// Whether, with these attrs and this right operand, a `part` of the result keeps its bits.
  bool (*applies)(const Attrs& attrs, const ValueInfo& right, const Shape& part);
};

inline constexpr std::string_view kFirstColumnAttr = "_first_column";

inline std::int64_t first_column_of(const Attrs& attrs) {
  const Attr* first = attrs.find(kFirstColumnAttr);
  return first == nullptr ? 0 : first->as<std::int64_t>();
}

}  // namespace suiro
