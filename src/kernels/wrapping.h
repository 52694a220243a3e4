// Scalar arithmetic that is defined for every operand: integers wrap around.
#pragma once

#include <concepts>
#include <type_traits>

namespace suiro::kernels {

template <class T>
concept ComplexNumber = requires(T value) {
  value.imag();
};

template <class T>
T wrapping_add(T x, T y) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(x) + y);
  } else {
    return x + y;
  }
}

template <class T>
T wrapping_sub(T x, T y) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(x) - y);
  } else {
    return x - y;
  }
}

/// For complex numbers this is the plain formula, without C's slow recovery of infinities.
template <class T>
T wrapping_mul(T x, T y) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(x) * y);
  } else if constexpr (ComplexNumber<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return x * y;
  }
}

}  // namespace suiro::kernels
