#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#pragma GCC visibility push(default)

namespace suiro {

/// Element types, numbered as in TensorFlow's DataType.
enum class DType : std::uint8_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kUInt16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kUInt32 = 22,
  kUInt64 = 23,
};

inline constexpr DType float16 = DType::kFloat16;
inline constexpr DType float32 = DType::kFloat32;
inline constexpr DType float64 = DType::kFloat64;
inline constexpr DType complex64 = DType::kComplex64;
inline constexpr DType complex128 = DType::kComplex128;
inline constexpr DType int8 = DType::kInt8;
inline constexpr DType int16 = DType::kInt16;
inline constexpr DType int32 = DType::kInt32;
inline constexpr DType int64 = DType::kInt64;
inline constexpr DType uint8 = DType::kUInt8;
inline constexpr DType uint16 = DType::kUInt16;
inline constexpr DType uint32 = DType::kUInt32;
inline constexpr DType uint64 = DType::kUInt64;

/// An IEEE binary16 number, for storage. Compute with it as a float.
struct Half {
  Half() = default;
  /// Rounds to nearest, ties to even.
  explicit Half(float value);
  explicit operator float() const;

  std::uint16_t bits;
};

/// "float32", "bool", ...
std::string_view name_of(DType dtype);
/// Bytes that one element takes in a Tensor.
std::size_t size_of(DType dtype);

constexpr bool is_floating(DType t) { return t == float32 || t == float64 || t == float16; }
constexpr bool is_complex(DType t) { return t == complex64 || t == complex128; }
constexpr bool is_unsigned(DType t) {
  return t == uint8 || t == uint16 || t == uint32 || t == uint64;
}
constexpr bool is_integer(DType t) {
  return t == int32 || t == int64 || t == int8 || t == int16 || is_unsigned(t);
}
constexpr bool is_number(DType t) { return is_floating(t) || is_integer(t) || is_complex(t); }

/// The DType of a C++ type: bool, an integer, Half, float, double, std::complex or std::string.
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
  } else if constexpr (std::is_integral_v<T>) {
    return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
  } else if constexpr (std::is_same_v<T, Half>) {
    return float16;
  } else if constexpr (std::is_same_v<T, float>) {
    return float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return float64;
  } else if constexpr (requires(T value) { value.imag(); }) {
    return sizeof(T) == 8 ? complex64 : complex128;
  } else {
    static_assert(std::is_same_v<T, std::string>, "not an element type");
    return DType::kString;
  }
}

}  // namespace suiro

#pragma GCC visibility pop
