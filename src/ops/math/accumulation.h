// Some ops can add their result to a running sum for less than it costs to store it: a slice's
// gradient is nearly all zeros, and a product's tiles are still in registers.
#pragma once

#include <memory>

#include "graph/kernel_context.h"
#include "kernels/gemm.h"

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

/// The trait of such an op, several of whose terms cost less together than one by one. Those that
/// wait for their turn are held by a handle. Their sum rounds differently.
struct StacksTerms {
  /// Whether it holds for a node with these attrs.
  bool (*applies)(const Attrs& attrs);
  /// The handle of no terms.
  Tensor (*none)();
  /// Takes the op's attrs and inputs, the handle and the sum, and gives the next sum and handle.
  const OpDef* add;
  /// Takes the handle and the sum, and gives the total.
  const OpDef* finish;
};

/// That of MatMul. A weight's gradient is a sum of shallow products a'b, one for each step of a
/// recurrent layer, and these are one deep product of their operands' stacked rows.
StacksTerms stacking_of_products();

/// Makes the output the last input, which is a sum, plus a product.
void add_product(KernelContext& c, const kernels::GemmShape& shape, const Tensor& a,
                 const Tensor& b);

/// Ends the shape rule of Accumulates::op, given the shape of the term that it adds.
void set_sum_shape(ShapeContext& c, const Shape& term);

/// Makes the output, holding the sum so far.
Tensor& continue_sum(KernelContext& c);

}  // namespace suiro
