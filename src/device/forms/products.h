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

/// x, as `rows` rows, with each replaced by three: the parts that `expression` gives of it, in the
/// order that makes one product sum low x high, high x low and high x high.
Array split_rows(const Array& x, std::int64_t rows, std::string_view expression, DType dtype,
                 bool is_left);

}  // namespace suiro::device
