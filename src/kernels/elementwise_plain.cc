// Span kernels that are plain loops: bool, strings, the incomplete gamma functions, and complex
// numbers where vector code leaves them.
#include <cmath>
#include <complex>
#include <cstring>
#include <string>
#include <utility>

#include "kernels/elementwise.h"
#include "kernels/incomplete_functions.h"
#include "kernels/wrapping.h"

namespace suiro::kernels {
namespace {

using enum Elementwise;

double magnitude(std::complex<double> x) { return std::abs(x); }

/// The squares of floats cannot overflow a double, so std::hypot's slow care is not needed.
float magnitude(std::complex<float> x) {
  const double squared = double{x.real()} * x.real() + double{x.imag()} * x.imag();
  return std::isnan(squared) ? std::abs(x) : static_cast<float>(std::sqrt(squared));
}

// Each of these returns void for a function that it does not define.

template <Elementwise f, class T>
auto trigonometric([[maybe_unused]] T x) {
  if constexpr (f == kTan) return std::tan(x);
  if constexpr (f == kAsin) return std::asin(x);
  if constexpr (f == kAcos) return std::acos(x);
  if constexpr (f == kAtan) return std::atan(x);
  if constexpr (f == kSinh) return std::sinh(x);
  if constexpr (f == kCosh) return std::cosh(x);
  if constexpr (f == kAsinh) return std::asinh(x);
  if constexpr (f == kAcosh) return std::acosh(x);
  if constexpr (f == kAtanh) return std::atanh(x);
}

template <Elementwise f, class T>
auto ring([[maybe_unused]] T x, [[maybe_unused]] T y) {
  if constexpr (f == kAdd) return wrapping_add(x, y);
  if constexpr (f == kSub) return wrapping_sub(x, y);
  if constexpr (f == kMul) return wrapping_mul(x, y);
  if constexpr (f == kNeg) return -x;
  if constexpr (f == kSquare) return wrapping_mul(x, x);
  if constexpr (f == kEqual) return x == y;
  if constexpr (f == kNotEqual) return x != y;
}

template <Elementwise f, class T>
auto real_only([[maybe_unused]] T x, [[maybe_unused]] T y) {
  if constexpr (f == kComplex) return std::complex<T>(x, y);
  if constexpr (f == kIgamma) return static_cast<T>(igamma(x, y));
  if constexpr (f == kIgammac) return static_cast<T>(igammac(x, y));
  if constexpr (f == kIgammaGradA) return static_cast<T>(igamma_by_a(x, y));
  if constexpr (f == kRandomGammaGrad) return static_cast<T>(gamma_draw_by_alpha(x, y));
}

template <Elementwise f, class T>
auto complex_only([[maybe_unused]] T x, [[maybe_unused]] T y) {
  using Part = typename T::value_type;
  [[maybe_unused]] constexpr T kZero;
  [[maybe_unused]] constexpr T kOne(1);
  if constexpr (f == kDiv) return x / y;
  if constexpr (f == kDivNoNan) return y == kZero ? kZero : x / y;
  if constexpr (f == kMulNoNan) return y == kZero ? kZero : wrapping_mul(x, y);
  if constexpr (f == kPow) return y == kZero ? kOne : std::pow(x, y);
  if constexpr (f == kSquaredDifference) return wrapping_mul(x - y, std::conj(x - y));
  if constexpr (f == kXlogy) return x == kZero ? kZero : x * std::log(y);
  if constexpr (f == kXdivy) return x == kZero ? kZero : x / y;
  if constexpr (f == kSigmoidGrad) return y * x * (kOne - x);
  if constexpr (f == kTanhGrad) return y * (kOne - x * x);
  if constexpr (f == kSqrtGrad) return y == kZero ? kZero : Part(0.5) * y / std::conj(x);
  if constexpr (f == kRsqrtGrad) return y == kZero ? kZero : Part(-0.5) * y * std::conj(x * x * x);
  if constexpr (f == kReciprocalGrad) return y == kZero ? kZero : -y * std::conj(x * x);
  if constexpr (f == kSign) return x == kZero ? kZero : x / std::abs(x);
  if constexpr (f == kSqrt) return std::sqrt(x);
  if constexpr (f == kRsqrt) return kOne / std::sqrt(x);
  if constexpr (f == kReciprocal) return kOne / x;
  if constexpr (f == kExp) return std::exp(x);
  if constexpr (f == kExpm1) {
    // Near zero, a form that does not cancel.
    const T half = x / Part(2);
    return std::norm(x) < 1 ? Part(2) * std::exp(half) * std::sinh(half) : std::exp(x) - kOne;
  }
  if constexpr (f == kLog) return std::log(x);
  if constexpr (f == kLog1p) {
    return std::norm(x) < Part(0.25) ? Part(2) * std::atanh(x / (x + Part(2))) : std::log(x + kOne);
  }
  if constexpr (f == kSin) return std::sin(x);
  if constexpr (f == kCos) return std::cos(x);
  if constexpr (f == kTanh) return std::tanh(x);
  if constexpr (f == kSigmoid) return kOne / (kOne + std::exp(-x));
  if constexpr (f == kConj) return std::conj(x);
  if constexpr (f == kReal) return x.real();
  if constexpr (f == kImag) return x.imag();
  if constexpr (f == kComplexAbs) return magnitude(x);
  if constexpr (f == kAngle) return std::arg(x);
}

/// On the bits that are set in `truth`.
template <Elementwise f, class T>
auto logical([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T truth) {
  if constexpr (f == kEqual) return static_cast<T>(x ^ y ^ truth);
  if constexpr (f == kNotEqual) return static_cast<T>(x ^ y);
  if constexpr (f == kLogicalAnd) return static_cast<T>(x & y);
  if constexpr (f == kLogicalOr) return static_cast<T>(x | y);
  if constexpr (f == kLogicalNot) return static_cast<T>(x ^ truth);
}

template <Elementwise f>
auto textual([[maybe_unused]] const std::string& x, [[maybe_unused]] const std::string& y) {
  if constexpr (f == kAdd) return x + y;
  if constexpr (f == kEqual) return x == y;
  if constexpr (f == kNotEqual) return x != y;
}

template <Elementwise f, class T>
auto apply(const T& x, [[maybe_unused]] const T& y) {
  if constexpr (std::is_same_v<T, bool>) {
    return logical<f>(x, y, true);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return textual<f>(x, y);
  } else if constexpr (std::floating_point<T>) {
    return real_only<f>(x, y);
  } else if constexpr (f >= kTan && f <= kAtanh && f != kTanh) {
    return trigonometric<f>(x);
  } else if constexpr (!std::is_void_v<decltype(ring<f>(x, y))>) {
    return ring<f>(x, y);
  } else {
    return complex_only<f>(x, y);
  }
}

/// Eight bools at once, as the low bits of a word's bytes.
template <Elementwise f>
void apply_to_eight(const bool* x_bytes, const bool* y_bytes, bool* out) {
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  std::memcpy(&x, x_bytes, sizeof x);
  std::memcpy(&y, y_bytes, sizeof y);
  const std::uint64_t result = logical<f>(x, y, std::uint64_t{0x0101010101010101});
  std::memcpy(out, &result, sizeof result);
}

template <Elementwise f, class T, class Result>
void run_span(const void* x_span, const void* y_span, void* out_span, std::int64_t count,
              Scalars scalars) {
  const auto* x = static_cast<const T*>(x_span);
  const auto* y = static_cast<const T*>(is_unary(f) ? x_span : y_span);
  auto* out = static_cast<Result*>(out_span);
  const std::int64_t x_step = is_unary(f) || scalars != Scalars::kX;
  const std::int64_t y_step = is_unary(f) || scalars != Scalars::kY;
  if constexpr (std::is_same_v<T, bool>) {
    if (x_step == y_step) {
      for (; count >= 8; count -= 8, x += 8, y += 8, out += 8) apply_to_eight<f>(x, y, out);
    }
  }
  for (std::int64_t i = 0; i < count; ++i, x += x_step, y += y_step) out[i] = apply<f>(*x, *y);
}

template <Elementwise f, class T>
constexpr SpanKernel make_kernel() {
  using Result = decltype(apply<f>(std::declval<T>(), std::declval<T>()));
  if constexpr (std::is_void_v<Result>) {
    return {};
  } else {
    constexpr bool kIsCheap = f <= kMul || gives_bool(f) || f == kSquare || f == kConj;
    constexpr float kNanos = kIsCheap || f == kComplex ? 0.5F : std::floating_point<T> ? 100 : 10;
    return {run_span<f, T, Result>, kNanos, sizeof(T), sizeof(Result)};
  }
}

template <class T, int... kIndex>
SpanKernel look_up(Elementwise f, std::integer_sequence<int, kIndex...> /*functions*/) {
  static constexpr SpanKernel kKernels[] = {make_kernel<static_cast<Elementwise>(kIndex), T>()...};
  return kKernels[static_cast<int>(f)];
}

template <class... Types>
SpanKernel look_up_among(Elementwise f, DType dtype) {
  constexpr auto kAll = std::make_integer_sequence<int, kElementwiseCount>();
  SpanKernel kernel;
  ((kernel = dtype == dtype_of<Types>() ? look_up<Types>(f, kAll) : kernel), ...);
  return kernel;
}

}  // namespace

SpanKernel plain_span_kernel(Elementwise f, DType dtype) {
  return look_up_among<float, double, bool, std::string, std::complex<float>, std::complex<double>>(
      f, dtype);
}

}  // namespace suiro::kernels
