#include "graph/kernel_context.h"

namespace suiro {

Tensor& KernelContext::allocate_reusing(int i, std::initializer_list<int> candidates) {
  const Shape& shape = output_shape(i);
  Tensor& slot = *call_.outputs[i];
  // A small result left in the slot by the last call is cheaper still than an input's memory.
  if (slot) return allocate(i, shape);
  for (const int candidate : candidates) {
    const Tensor& donor = input(candidate);
    if (can_reuse(candidate) && donor.dtype() == output_dtype(i) && donor.size() > 16 &&
        donor.size() == shape.size()) {
      slot = donor.reshaped(shape);
      return slot;
    }
  }
  return allocate(i, shape);
}

void reshape_kernel(KernelContext& c) { c.set_output(0, c.input(0).reshaped(c.output_shape())); }

}  // namespace suiro
