// Span kernels for integers. They are loops of fixed length with no branches, of which the compiler
// makes vectors for each target.
#include "kernels/simd_targets.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/fail.h"
#include "kernels/elementwise.h"
#include "kernels/wrapping.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise_integer.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using enum Elementwise;

/// The least integer divided by -1 wraps around, where the processor would trap. A double holds
/// enough digits for the quotient of two int32, and is divided in vectors.
template <class T>
HWY_INLINE T quotient(T x, T y) {
  using Wide = std::conditional_t<sizeof(T) == 4, double, T>;
  const T flip = T(0) - T(std::is_signed_v<T> && y == T(-1));
  const auto result = static_cast<T>(static_cast<Wide>(x) / static_cast<Wide>(y - flip - flip));
  return wrapping_sub(T(result ^ flip), flip);
}

template <Elementwise f, class T>
HWY_INLINE T divided(T x, T y) {
  const T times = quotient(x, y);
  const T rest = wrapping_sub(x, wrapping_mul(times, y));
  T floors_lower = 0;
  if constexpr (std::is_signed_v<T>) floors_lower = -(T(rest != 0) & T((rest ^ y) < 0));
  if constexpr (f == kFloorDiv) return times + floors_lower;
  if constexpr (f == kFloorMod) return rest + (y & floors_lower);
  return f == kMod ? rest : times;
}

/// Squares and multiplies `kCount` pairs side by side.
template <int kCount, class T>
HWY_INLINE void raise_each(const T* x, const T* y, T* results) {
  T bases[kCount];
  T exponents[kCount];
  T left = 0;
  for (int i = 0; i < kCount; ++i) {
    results[i] = 1;
    bases[i] = x[i];
    left |= exponents[i] = y[i];
  }
  if constexpr (std::is_signed_v<T>) {
    if (left < 0)
      fail("cannot raise an integer to the negative power {}; cast it to a real",
           *std::min_element(y, y + kCount));
  }
  for (; left != 0; left >>= 1) {
    for (int i = 0; i < kCount; ++i) {
      const T is_odd = T(0) - (exponents[i] & 1);
      results[i] = wrapping_mul(results[i], T((bases[i] & is_odd) | (1 & ~is_odd)));
      bases[i] = wrapping_mul(bases[i], bases[i]);
      exponents[i] >>= 1;
    }
  }
}

template <class T>
T integer_power(T base, T exponent) {
  T result = 0;
  raise_each<1>(&base, &exponent, &result);
  return result;
}

template <class T>
HWY_INLINE T shift_by(T y) {
  return std::min<T>(std::max<T>(y, 0), 8 * sizeof(T) - 1);
}

/// Void for a function that integers lack, or that narrow ones compute as wider ones do.
template <Elementwise f, class T>
HWY_INLINE auto apply([[maybe_unused]] T x, [[maybe_unused]] T y) {
  // clang-format off
  if constexpr (f == kLeftShift) return T(std::make_unsigned_t<T>(x) << shift_by(y));
  if constexpr (f == kRightShift) return T(x >> shift_by(y));
  if constexpr (computing_dtype(dtype_of<T>()) == dtype_of<T>()) {
    if constexpr (f == kAdd) return wrapping_add(x, y);
    if constexpr (f == kSub) return wrapping_sub(x, y);
    if constexpr (f == kMul) return wrapping_mul(x, y);
    if constexpr (f >= kDiv && f <= kFloorMod) return divided<f>(x, y);
    if constexpr (f == kPow) return integer_power(x, y);
    if constexpr (f == kMaximum) return x < y ? y : x;
    if constexpr (f == kMinimum) return y < x ? y : x;
    if constexpr (f == kSquaredDifference) return apply<kSquare>(wrapping_sub(x, y), y);
    if constexpr (f == kReluGrad) return y > 0 ? x : T(0);
    if constexpr (f == kRelu6Grad) return y > 0 && y < 6 ? x : T(0);
    if constexpr (f == kBitwiseAnd) return x & y;
    if constexpr (f == kBitwiseOr) return x | y;
    if constexpr (f == kBitwiseXor) return x ^ y;
    if constexpr (f == kEqual) return std::uint8_t(x == y);
    if constexpr (f == kNotEqual) return std::uint8_t(x != y);
    if constexpr (f == kLess) return std::uint8_t(x < y);
    if constexpr (f == kLessEqual) return std::uint8_t(x <= y);
    if constexpr (f == kGreater) return std::uint8_t(x > y);
    if constexpr (f == kGreaterEqual) return std::uint8_t(x >= y);
    if constexpr (f == kNeg) return wrapping_sub(T(0), x);
    if constexpr (f == kAbs) return x > 0 ? x : wrapping_sub(T(0), x);
    if constexpr (f == kSign) return T(2 * T(x > 0) - T(x != 0));
    if constexpr (f == kSquare) return wrapping_mul(x, x);
    if constexpr (f == kReciprocal) return quotient(T(1), x);
    if constexpr (f == kRint) return x;
    if constexpr (f == kRelu) return x > 0 ? x : T(0);
    if constexpr (f == kRelu6) return std::min<T>(std::max<T>(x, 0), 6);
    if constexpr (f == kInvert) return ~x;
  }
  // clang-format on
}

template <Elementwise f>
constexpr bool kDivides = (f >= kDiv && f <= kFloorMod) || f == kReciprocal;

template <Elementwise f, class T, class Result>
void run_span(const void* x_span, const void* y_span, void* out_span, std::int64_t count,
              Scalars scalars) {
  constexpr int kBlock = 32;
  const auto* x = static_cast<const T*>(x_span);
  const auto* y = static_cast<const T*>(is_unary(f) ? x_span : y_span);
  auto* out = static_cast<Result*>(out_span);
  const std::int64_t x_step = is_unary(f) || scalars != Scalars::kX;
  const std::int64_t y_step = is_unary(f) || scalars != Scalars::kY;
  T repeated[kBlock];
  if (x_step != y_step && count >= kBlock) {
    const T*& scalar = x_step == 0 ? x : y;
    std::fill_n(repeated, kBlock, *scalar);
    scalar = repeated;
  }
  for (; count >= kBlock;
       count -= kBlock, x += x_step * kBlock, y += y_step * kBlock, out += kBlock) {
    if constexpr (kDivides<f>) {
      T zeros = 0;
      for (int i = 0; i < kBlock; ++i) zeros |= T(y[i] == 0);
      if (zeros != 0) break;
    }
    // Apart from `out`, which may be an operand.
    Result results[kBlock];
    if constexpr (f == kPow) {
      raise_each<kBlock>(x, y, results);
    } else {
      for (int i = 0; i < kBlock; ++i) results[i] = apply<f>(x[i], y[i]);
    }

    for (int i = 0; i < kBlock; ++i) out[i] = results[i];
  }
  for (std::int64_t i = 0; i < count; ++i, x += x_step, y += y_step) {
    if constexpr (kDivides<f>) require(*y != 0, "integer division by zero");
    out[i] = apply<f>(*x, *y);
  }
}

template <Elementwise f, class T>
constexpr SpanKernel make_kernel() {
  using Result = decltype(apply<f>(T(), T()));
  if constexpr (std::is_void_v<Result>) {
    return {};
  } else {
    constexpr float kNanos = f == kPow ? 3 : kDivides<f> ? 1 : 0.03F * sizeof(T);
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

SpanKernel find_integer_kernel(Elementwise f, DType dtype) {
  return look_up_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                       std::uint16_t, std::uint32_t, std::uint64_t>(f, dtype);
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_integer_kernel);

SpanKernel integer_span_kernel(Elementwise f, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_integer_kernel)(f, dtype);
}

}  // namespace suiro::kernels
#endif
