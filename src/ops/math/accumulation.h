// Some ops can add their result to a running sum for less than it costs to store it: a slice's
// gradient is nearly all zeros, and a product's tiles are still in registers.
#pragma once

#include <memory>

#include "graph/kernel_context.h"

namespace suiro {

/// The trait of such an op.
struct Accumulates {
  enum class Result : std::uint8_t { kDense, kMostlyZeros };

  Accumulates(std::string type, Result result, ShapeRule rule, Kernel kernel)
      : result(result),
        op(new OpDef{.type = std::move(type), .shape_rule = rule, .kernel_function = kernel}) {}

  Result result;
  /// Takes the op's attrs and inputs, and then the sum, which is of floats or doubles. No node of
  /// a graph has it.
  std::shared_ptr<const OpDef> op;
};

/// Ends the shape rule of Accumulates::op, given the shape of the term that it adds.
void set_sum_shape(ShapeContext& c, const Shape& term);

/// Makes the output, holding the sum so far.
Tensor& continue_sum(KernelContext& c);

}  // namespace suiro
