#include "ops/math/elementwise.h"

#include "graph/kernel_context.h"
#include "kernels/broadcast.h"

namespace suiro {
namespace {

void unary_kernel(KernelContext& c) {
  kernels::apply_elementwise(c.op().trait<ElementwiseOp>()->function, c.input(0),
                             c.allocate_reusing(0, {0}));
}

void binary_kernel(KernelContext& c) {
  kernels::apply_elementwise(c.op().trait<ElementwiseOp>()->function, c.input(0), c.input(1),
                             c.allocate_reusing(0, {0, 1}));
}

}  // namespace

OpDef& add_elementwise(Registry& ops, std::string_view type, std::string_view signature,
                       kernels::Elementwise function) {
  const bool is_unary = kernels::is_unary(function);
  return ops.add(type, signature)
      .with_trait(ElementwiseOp{function})
      .shape(is_unary ? unchanged_shape : broadcast_shape)
      .kernel(is_unary ? unary_kernel : binary_kernel);
}

}  // namespace suiro
