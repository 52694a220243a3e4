// What the families of elementwise ops share, and what marks their ops for fusion.
#pragma once

#include <string_view>

#include "graph/registry.h"
#include "kernels/elementwise.h"

namespace suiro {

/// The trait of an op whose one output is `function` of its inputs, in order, broadcast together.
/// More than two inputs are combined from left to right.
struct ElementwiseOp {
  kernels::Elementwise function;
  /// If set, the op has one input, and this float attr is the function's second operand.
  const char* operand_attr = nullptr;
  /// If set, the trait holds only for the nodes whose attrs this accepts.
  bool (*applies)(const Attrs& attrs) = nullptr;
};

/// The trait of Cast, which fuses wherever kernels::find_conversion has code for it.
struct ConvertsType {};

/// Defines an op with that trait, and the shape rule and kernel that follow from it.
OpDef& add_elementwise(Registry& ops, std::string_view type, std::string_view signature,
                       kernels::Elementwise function);

}  // namespace suiro
