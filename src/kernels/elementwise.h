// Elementwise functions over contiguous spans.
#pragma once

#include <cstdint>

#include "suiro/dtype.h"

namespace suiro::kernels {

/// A function's operands all have one type. A *Grad function takes them in its op's order.
enum class Elementwise : std::uint8_t {
  // Of two operands.
  kAdd,
  kSub,
  kMul,
  kDiv,  ///< Truncates integers.
  kFloorDiv,
  kMod,
  kFloorMod,
  kDivNoNan,
  kMulNoNan,
  kPow,
  kMaximum,
  kMinimum,
  kSquaredDifference,
  kAtan2,
  kXlogy,
  kXdivy,
  kPolygamma,
  kZeta,
  kIgamma,
  kIgammac,
  kIgammaGradA,
  kRandomGammaGrad,
  kComplex,
  kLeakyRelu,       ///< Of x and the slope below zero.
  kLeakyReluSlope,  ///< Its derivative.
  kSigmoidGrad,
  kTanhGrad,
  kSqrtGrad,
  kRsqrtGrad,
  kReciprocalGrad,
  kReluGrad,
  kRelu6Grad,
  kEluGrad,
  kSeluGrad,
  kSoftplusGrad,
  kSoftsignGrad,
  kBitwiseAnd,
  kBitwiseOr,
  kBitwiseXor,
  kLeftShift,  ///< A shift is kept from 0 to one less than the width.
  kRightShift,

  // Of two operands, giving bool.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kLogicalAnd,
  kLogicalOr,
  // Of one operand, giving bool.
  kLogicalNot,
  kIsNan,
  kIsInf,
  kIsFinite,
  // Of one operand.
  kNeg,
  kAbs,
  kSign,
  kSquare,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
  kLgamma,
  kDigamma,
  kBesselI0e,
  kBesselI1e,
  kFloor,
  kCeil,
  kRint,
  kSigmoid,
  kRelu,
  kRelu6,
  kElu,
  kSelu,
  kSoftplus,
  kSoftsign,
  kInvert,
  kConj,

  // Of one complex operand, giving a real.
  kReal,
  kImag,
  kComplexAbs,
  kAngle,
};

inline constexpr int kElementwiseCount = static_cast<int>(Elementwise::kAngle) + 1;

constexpr bool is_unary(Elementwise f) { return f >= Elementwise::kLogicalNot; }
constexpr bool gives_bool(Elementwise f) {
  return f >= Elementwise::kEqual && f <= Elementwise::kIsFinite;
}

/// Which operand, if any, is one element that stands for the whole span.
enum class Scalars : std::uint8_t { kNeither, kX, kY };

/// Sets out[i] = f(x[i], y[i]) for i below `count`, on the calling thread. A unary function
/// ignores `y` and `scalars`. `out` may be an operand that is no scalar, but may not otherwise
/// overlap one. Throws for an integer division by zero or a negative integer power.
using SpanFunction = void (*)(const void* x, const void* y, void* out, std::int64_t count,
                              Scalars scalars);

struct SpanKernel {
  SpanFunction function = nullptr;
  float nanos_each = 0;  ///< A rough cost, for parallel_for.
  std::uint8_t operand_size = 0;
  std::uint8_t result_size = 0;
  /// The same function of one pair of reals, where it has vector code and gives a real.
  float (*of_floats)(float, float) = nullptr;
  double (*of_doubles)(double, double) = nullptr;
};

/// The fastest kernel for operands of type `dtype`. Its function is null if `f` is not defined for
/// that type.
const SpanKernel& span_kernel(Elementwise f, DType dtype);

/// The type in which arithmetic on `dtype` is done.
constexpr DType computing_dtype(DType dtype) {
  if (dtype == float16) return float32;
  if (dtype == int8 || dtype == int16 || dtype == uint8 || dtype == uint16) return int32;
  return dtype == uint32 ? int64 : dtype;
}

/// The sources of span_kernel(), in the order that it tries them. The first three are vector code
/// for the target now chosen. The last converts to computing_dtype() and back.
SpanKernel real_span_kernel(Elementwise f, DType dtype);
SpanKernel integer_span_kernel(Elementwise f, DType dtype);
SpanKernel complex_span_kernel(Elementwise f, DType dtype);
SpanKernel plain_span_kernel(Elementwise f, DType dtype);
SpanKernel widening_span_kernel(Elementwise f, DType dtype, const SpanKernel& wide);

}  // namespace suiro::kernels
