#include "device/fusion/expressions.h"

namespace suiro::device {
namespace {

using enum kernels::Elementwise;

// clang-format off
std::string_view of_any_type(kernels::Elementwise function) {
  switch (function) {
    case kEqual: return "$0 == $1";
    case kNotEqual: return "$0 != $1";
    case kLess: return "$0 < $1";
    case kLessEqual: return "$0 <= $1";
    case kGreater: return "$0 > $1";
    case kGreaterEqual: return "$0 >= $1";
    case kLogicalAnd: return "$0 && $1";
    case kLogicalOr: return "$0 || $1";
    case kLogicalNot: return "!$0";
    // A NaN wins.
    case kMaximum: return "$0 < $1 || $1 != $1 ? $1 : $0";
    case kMinimum: return "$1 < $0 || $1 != $1 ? $1 : $0";
    case kFloorMod: return "floored_remainder($0, $1)";
    case kMod: return "truncated_remainder($0, $1)";
    case kRelu: return "$0 <= 0 ? 0 : $0";
    case kRelu6: return "$0 <= 0 ? 0 : $0 > 6 ? 6 : $0";
    case kReluGrad: return "$1 > 0 ? $0 : 0";
    case kRelu6Grad: return "$1 > 0 && $1 < 6 ? $0 : 0";
    default: return {};
  }
}

std::string_view of_integers(kernels::Elementwise function) {
  switch (function) {
    case kAdd: return "($T)(wrapping($0) + wrapping($1))";
    case kSub: return "($T)(wrapping($0) - wrapping($1))";
    case kMul: return "($T)(wrapping($0) * wrapping($1))";
    case kNeg: return "($T)(0 - wrapping($0))";
    case kSquare: return "($T)(wrapping($0) * wrapping($0))";
    case kSquaredDifference: return "($T)square(wrapping($0) - wrapping($1))";
    case kDiv: return "quotient($0, $1)";
    case kFloorDiv: return "quotient($0, $1) - floors_lower(truncated_remainder($0, $1), $1)";
    case kAbs: return "$0 > 0 ? $0 : ($T)(0 - wrapping($0))";
    case kSign: return "($0 > 0) - ($0 < 0)";
    case kRint: return "$0";
    default: return of_any_type(function);
  }
}

std::string_view of_reals(kernels::Elementwise function) {
  switch (function) {
    case kAdd: return "$0 + $1";
    case kSub: return "$0 - $1";
    case kMul: return "$0 * $1";
    case kDiv: return "$0 / $1";
    case kFloorDiv: return "floor($0 / $1)";
    case kDivNoNan: return "$1 == 0 ? 0 : $0 / $1";
    case kMulNoNan: return "$1 == 0 ? 0 : $0 * $1";
    case kPow: return "power($0, $1)";
    case kSquaredDifference: return "square($0 - $1)";
    case kAtan2: return "atan2($0, $1)";
    case kXlogy: return "$0 == 0 ? 0 : $0 * log($1)";
    case kXdivy: return "$0 == 0 ? 0 : $0 / $1";
    case kLeakyRelu: return "$0 > 0 ? $0 : $0 * $1";
    case kLeakyReluSlope: return "$0 > 0 ? 1 : $1";
    case kSigmoidGrad: return "$1 * $0 * (1 - $0)";
    case kTanhGrad: return "$1 * (1 - $0 * $0)";
    case kSqrtGrad: return "$1 == 0 ? 0 : ($T)0.5 * $1 / $0";
    case kRsqrtGrad: return "$1 == 0 ? 0 : ($T)-0.5 * ($1 * $0) * ($0 * $0)";
    case kReciprocalGrad: return "$1 == 0 ? 0 : -$1 * ($0 * $0)";
    case kEluGrad: return "$1 < 0 ? ($1 + 1) * $0 : $0";
    case kSeluGrad: return "$0 * ($1 < 0 ? $1 + ($T)kSeluScaleAlpha : ($T)kSeluScale)";
    case kSoftplusGrad: return "$0 / (1 + exp(-$1))";
    case kSoftsignGrad: return "$0 / square(1 + fabs($1))";
    case kIsNan: return "$0 != $0";
    case kIsInf: return "isinf($0)";
    case kIsFinite: return "isfinite($0)";
    case kNeg: return "-$0";
    case kAbs: return "fabs($0)";
    case kSign: return "$0 != $0 ? $0 : ($T)(($0 > 0) - ($0 < 0))";
    case kSquare: return "$0 * $0";
    case kSqrt: return "sqrt($0)";
    case kRsqrt: return "1 / sqrt($0)";
    case kReciprocal: return "1 / $0";
    case kExp: return "exp($0)";
    case kExpm1: return "expm1($0)";
    case kLog: return "log($0)";
    case kLog1p: return "log1p($0)";
    case kSin: return "sin($0)";
    case kCos: return "cos($0)";
    case kTan: return "tan($0)";
    case kAsin: return "asin($0)";
    case kAcos: return "acos($0)";
    case kAtan: return "atan($0)";
    case kSinh: return "sinh($0)";
    case kCosh: return "cosh($0)";
    case kTanh: return "tanh($0)";
    case kAsinh: return "asinh($0)";
    case kAcosh: return "acosh($0)";
    case kAtanh: return "atanh($0)";
    case kErf: return "erf($0)";
    case kErfc: return "erfc($0)";
    case kLgamma: return "lgamma($0)";
    case kFloor: return "floor($0)";
    case kCeil: return "ceil($0)";
    case kRint: return "rint($0)";
    case kSigmoid: return "1 / (1 + exp(-$0))";
    case kElu: return "$0 < 0 ? expm1($0) : $0";
    case kSelu: return "$0 < 0 ? ($T)kSeluScaleAlpha * expm1($0) : ($T)kSeluScale * $0";
    case kSoftplus: return "($0 > 0 ? $0 : 0) + log1p(exp(-fabs($0)))";
    case kSoftsign: return "$0 / (1 + fabs($0))";
    default: return of_any_type(function);
  }
}
// clang-format on

}  // namespace

std::string_view expression_of(kernels::Elementwise function, DType operands) {
  return is_floating(operands) ? of_reals(function) : of_integers(function);
}

bool is_light(kernels::Elementwise function) {
  return function <= kMul || function == kNeg || function == kSquare;
}

std::string_view type_name(DType dtype) {
  switch (dtype) {
    case float32:
      return "float";
    case float64:
      return "double";
    case int8:
      return "signed char";
    case int16:
      return "short";
    case int32:
      return "int";
    case int64:
      return "long long";
    case uint8:
      return "unsigned char";
    case uint16:
    case float16:
      return "unsigned short";
    case uint32:
      return "unsigned";
    default:
      return "bool";
  }
}

}  // namespace suiro::device
