// Elementwise functions of whole tensors, with broadcasting and threads.
#pragma once

#include "kernels/elementwise.h"
#include "suiro/tensor.h"

namespace suiro::kernels {

/// Sets `out` to f(x, y), for operands of any type that `f` is defined for. `out` is allocated, and
/// has the shape that `x` and `y` broadcast to, or the size of one if the other has one element or
/// as many. It may share its elements with an operand of its size. Throws kUnimplemented if `f` is
/// not defined for the type.
void apply_elementwise(Elementwise f, const Tensor& x, const Tensor& y, Tensor& out);

inline void apply_elementwise(Elementwise f, const Tensor& x, Tensor& out) {
  apply_elementwise(f, x, x, out);
}

}  // namespace suiro::kernels
