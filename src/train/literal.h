// Arithmetic on settings that may be plain numbers.
#pragma once

#include <optional>

#include "suiro/math.h"

namespace suiro::detail {

/// The value of a literal real number.
inline std::optional<double> literal_number(const Input& input) {
  if (input.kind() != Input::Kind::kLiteral) return {};
  const Tensor& value = input.literal();
  if (value.rank() != 0 || !(is_floating(value.dtype()) || is_integer(value.dtype()))) return {};
  return value.cast(float64).item<double>();
}

/// A literal gives a literal, computed before it is rounded to a tensor's type.
inline Input one_minus(const Input& x) {
  const std::optional<double> number = literal_number(x);
  if (!number) return 1.0 - x;
  return x.is_untyped() ? Input(1 - *number) : Input(Tensor::scalar(1 - *number).cast(x.dtype()));
}

}  // namespace suiro::detail
