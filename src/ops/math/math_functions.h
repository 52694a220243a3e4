// Math functions that only the bindings and other ops need.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "suiro/math.h"

namespace suiro {

/// The binary operators that open a name scope, and name a literal operand `x` or `y` in it.
enum class Operator : std::uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kTrueDiv,
  kFloorDiv,
  kMod,
  kPow,
  kAnd,
  kOr,
  kXor,
};

/// The name of each one's scope, which is also Python's name for it.
inline constexpr std::array<std::string_view, 11> kOperatorNames = {
    "add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"};

Output apply_operator(Operator op, const Input& x, const Input& y);

/// Python 2's division: floors integers, and divides reals.
Output classic_divide(const Input& x, const Input& y, const Name& name = {});

/// A node of one of the reduction ops. An absent `axis` reduces every axis.
Output reduce(std::string_view type, const Input& x, const Input& axis, bool keep_dims,
              const Name& name = {});

/// The greatest sum of magnitudes along `sum_axis`, over `max_axis`: a matrix's 1-norm or
/// infinity-norm.
Output matrix_norm(const Input& x, int sum_axis, int max_axis, bool keep_dims,
                   const Name& name = {});

/// The type of a complex type's parts. Any other type is its own.
constexpr DType real_dtype(DType dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}

}  // namespace suiro
