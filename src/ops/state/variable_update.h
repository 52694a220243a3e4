// What the ops that update variables share.
#pragma once

#include "graph/kernel_context.h"

namespace suiro {

/// Sets the output of an op that took a ref as input 0. Its resource form has no output.
inline void forward_reference(KernelContext& c) {
  if (c.num_outputs() > 0) c.set_output(0, c.input(0));
}
inline void set_reference_shape(ShapeContext& c, const Shape& shape) {
  if (c.num_outputs() > 0) c.set_output(shape);
}

}  // namespace suiro
