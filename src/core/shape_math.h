// Arithmetic on shapes that may be partly unknown. Each function throws kInvalidArgument, with the
// values, when its arguments do not fit.
#pragma once

#include <cstdint>
#include <string_view>

#include "suiro/shape.h"

namespace suiro {

inline bool dims_compatible(std::int64_t a, std::int64_t b) {
  return a == b || a == kUnknown || b == kUnknown;
}
/// The better known of two compatible sizes.
inline std::int64_t known_dim(std::int64_t a, std::int64_t b) { return a == kUnknown ? b : a; }
/// kUnknown if either is; checked for overflow.
std::int64_t add_dims(std::int64_t a, std::int64_t b);
std::int64_t multiply_dims(std::int64_t a, std::int64_t b);

/// All that two descriptions of one shape say.
Shape merge_shapes(const Shape& a, const Shape& b);
/// The most exact shape that describes both. Never throws.
Shape common_shape(const Shape& a, const Shape& b);
/// The shape of an elementwise result, by NumPy's rule.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// `shape`, given that its rank must be `rank`. `what` names it in the error.
Shape with_rank(const Shape& shape, int rank, std::string_view what);
void require_min_rank(const Shape& shape, int rank, std::string_view what);
/// `axis` in [0, rank), counted from the end if it was negative.
int normalize_axis(std::int64_t axis, int rank);

}  // namespace suiro
