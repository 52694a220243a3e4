// Giving literals the types that ops need.
#pragma once

#include "suiro/input.h"

namespace suiro {

/// Marks a Const that was given as one value and a shape, which is how it is exported.
inline constexpr std::string_view kFilledAttr = "_is_filled";

/// A literal, or a list of nothing but literals, as one literal. Throws if the list is ragged.
Input flatten_literal(const Input& input);

/// The value of a flat literal as `dtype`. No tensor if that would lose its meaning, as for a
/// real that must be an integer, a number out of range or a string that must be a number.
Tensor literal_as(const Input& literal, DType dtype);

}  // namespace suiro
