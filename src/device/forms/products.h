#pragma once

#include "device/forms.h"

namespace suiro::device {

/// Stacks of matrices, each [batch, rows, columns] as it is stored. A batch of 1 serves every place
/// of the other's.
Array multiply(const Tracer& tracer, Array a, bool transpose_a, Array b, bool transpose_b);

/// How a product or a convolution of float32 reaches the tensor cores, if it is large enough to.
enum class Narrowing : std::uint8_t { kNone, kRounded, kSplit };
Narrowing narrowing_for(const Tracer& tracer, DType dtype, double operations);
/// For operands that are not narrowed.
Operands plain_operands(const Tracer& tracer, DType dtype);

/// [3, 1]: the parts of a split operand, in the order that makes one product sum low x high,
/// high x low and high x high.
Array part_numbers(Computation& owner, bool is_left);

}  // namespace suiro::device
