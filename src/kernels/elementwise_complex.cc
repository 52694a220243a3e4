// Span kernels for the costly functions of complex numbers. They use the textbook's formulas, in
// double precision, and leave to the plain kernels each element for which those may fail.
#include "kernels/simd_targets.h"

#include <algorithm>
#include <complex>
#include <utility>

#include "kernels/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise_complex.cc"
#include <hwy/foreach_target.h>

#include "kernels/trigonometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using enum Elementwise;

constexpr DoubleTag kTag;
constexpr std::int64_t kLanes = hn::MaxLanes(kTag);

struct Complex {
  Doubles re;
  Doubles im;
};

HWY_INLINE Complex Real(double x) { return {Splat(kTag, x), hn::Zero(kTag)}; }
HWY_INLINE Complex Conj(Complex z) { return {z.re, hn::Neg(z.im)}; }
HWY_INLINE Doubles Norm(Complex z) { return hn::MulAdd(z.re, z.re, hn::Mul(z.im, z.im)); }
HWY_INLINE Complex Scaled(Complex z, Doubles by) { return {hn::Mul(z.re, by), hn::Mul(z.im, by)}; }
HWY_INLINE Complex Over(Complex z, Doubles by) { return {hn::Div(z.re, by), hn::Div(z.im, by)}; }

HWY_INLINE Complex Product(Complex a, Complex b) {
  return {hn::Sub(hn::Mul(a.re, b.re), hn::Mul(a.im, b.im)),
          hn::Add(hn::Mul(a.re, b.im), hn::Mul(a.im, b.re))};
}

HWY_INLINE Complex Quotient(Complex a, Complex b) { return Over(Product(a, Conj(b)), Norm(b)); }

HWY_NOINLINE Complex Turn(Doubles angle) { return {Cos(kTag, angle), Sin(kTag, angle)}; }
HWY_INLINE Complex Exponential(Complex z) { return Scaled(Turn(z.im), Exp(kTag, z.re)); }

/// Near the unit circle, the logarithm needs what rounding the norm loses.
HWY_INLINE Complex Logarithm(Complex z) {
  const auto a = hn::Max(hn::Abs(z.re), hn::Abs(z.im));
  const auto b = hn::Min(hn::Abs(z.re), hn::Abs(z.im));
  const auto norm = hn::Add(hn::Mul(a, a), hn::Mul(b, b));
  const auto lost = hn::Add(hn::Add(hn::Sub(hn::Mul(a, a), norm), hn::Mul(b, b)),
                            hn::Add(SquareError(kTag, a), SquareError(kTag, b)));
  return {hn::Mul(hn::Add(Log(kTag, norm), hn::Div(lost, norm)), Splat(kTag, 0.5)),
          Atan2(kTag, z.im, z.re)};
}

HWY_INLINE Complex Root(Complex z) {
  const auto half = Splat(kTag, 0.5);
  const auto more = hn::Sqrt(hn::Mul(half, hn::Add(hn::Sqrt(Norm(z)), hn::Abs(z.re))));
  const auto less = hn::Div(hn::Mul(half, hn::Abs(z.im)), more);
  const auto is_left = hn::Lt(z.re, hn::Zero(kTag));
  return {hn::IfThenElse(is_left, less, more),
          hn::CopySign(hn::IfThenElse(is_left, more, less), z.im)};
}

/// sinh(z) as `odd`, and cosh(z) as `even`.
struct Hyperbolic {
  Complex odd;
  Complex even;
};

HWY_NOINLINE Hyperbolic HyperbolicOf(Complex z) {
  const Complex turn = Turn(z.im);
  const auto sinh = Sinh(z.re);
  const auto cosh = hn::Sqrt(hn::MulAdd(sinh, sinh, Splat(kTag, 1)));
  return {{hn::Mul(sinh, turn.re), hn::Mul(cosh, turn.im)},
          {hn::Mul(cosh, turn.re), hn::Mul(sinh, turn.im)}};
}

HWY_INLINE Complex HyperbolicTangent(Complex z) {
  const Complex turn = Turn(z.im);
  const auto sinh = Sinh(z.re);
  const auto cosh = hn::Sqrt(hn::MulAdd(sinh, sinh, Splat(kTag, 1)));
  return Over({hn::Mul(sinh, cosh), hn::Mul(turn.re, turn.im)}, Norm({sinh, turn.re}));
}

/// Turns the sine and tangent into their hyperbolic kin, and back.
HWY_INLINE Complex Swapped(Complex z) { return {z.im, z.re}; }

/// A Complex, or Doubles for a real result; void if there is no vector code for `f`.
template <Elementwise f>
HWY_INLINE auto Apply([[maybe_unused]] Complex x, [[maybe_unused]] Complex y) {
  // clang-format off
  if constexpr (f == kDiv || f == kDivNoNan) return Quotient(x, y);
  if constexpr (f == kReciprocal) return Over(Conj(x), Norm(x));
  if constexpr (f == kSqrtGrad) return Scaled(Quotient(y, Conj(x)), Splat(kTag, 0.5));
  if constexpr (f == kSign) return Over(x, hn::Sqrt(Norm(x)));
  if constexpr (f == kSqrt) return Root(x);
  if constexpr (f == kRsqrt) return Over(Conj(Root(x)), hn::Sqrt(Norm(x)));
  if constexpr (f == kExp) return Exponential(x);
  if constexpr (f == kLog) return Logarithm(x);
  if constexpr (f == kSinh) return HyperbolicOf(x).odd;
  if constexpr (f == kCosh) return HyperbolicOf(x).even;
  if constexpr (f == kTanh) return HyperbolicTangent(x);
  if constexpr (f == kSin) return Swapped(HyperbolicOf(Swapped(x)).odd);
  if constexpr (f == kCos) return Conj(HyperbolicOf(Swapped(x)).even);
  if constexpr (f == kTan) return Swapped(HyperbolicTangent(Swapped(x)));
  if constexpr (f == kSigmoid) {
    const Complex power = Exponential({hn::Neg(x.re), hn::Neg(x.im)});
    return Quotient(Real(1), {hn::Add(power.re, Splat(kTag, 1)), power.im});
  }
  if constexpr (f == kComplexAbs) return hn::Sqrt(Norm(x));
  if constexpr (f == kAngle) return Atan2(kTag, x.im, x.re);
  // clang-format on
}

/// Whether products of two such numbers neither overflow nor vanish.
HWY_INLINE hn::Mask<DoubleTag> IsModerate(Complex z) {
  const auto size = hn::Add(hn::Abs(z.re), hn::Abs(z.im));
  const auto is_zero = hn::Eq(size, hn::Zero(kTag));
  return hn::And(hn::Lt(size, Splat(kTag, 0x1p250)),
                 hn::Or(is_zero, hn::Gt(size, Splat(kTag, 0x1p-250))));
}

template <class T>
HWY_INLINE Complex Load(const std::complex<T>* from) {
  const hn::Rebind<T, DoubleTag> d;
  auto re = hn::Zero(d);
  auto im = hn::Zero(d);
  hn::LoadInterleaved2(d, reinterpret_cast<const T*>(from), re, im);
  if constexpr (sizeof(T) == 4) {
    return {hn::PromoteTo(kTag, re), hn::PromoteTo(kTag, im)};
  } else {
    return {re, im};
  }
}

/// Stores the result, and returns where it is finite.
template <class T>
HWY_INLINE hn::Mask<DoubleTag> Store(Complex z, std::complex<T>* to) {
  hn::StoreInterleaved2(RoundedTo<T>(z.re), RoundedTo<T>(z.im), hn::Rebind<T, DoubleTag>(),
                        reinterpret_cast<T*>(to));
  return hn::IsFinite(hn::Add(z.re, z.im));
}

template <class T>
HWY_INLINE hn::Mask<DoubleTag> Store(Doubles x, T* to) {
  hn::StoreU(RoundedTo<T>(x), hn::Rebind<T, DoubleTag>(), to);
  return hn::IsFinite(x);
}

template <Elementwise f, class Z, class Result>
void run_span(const void* x_span, const void* y_span, void* out_span, std::int64_t count,
              Scalars scalars) {
  const Z* operands[] = {static_cast<const Z*>(x_span),
                         static_cast<const Z*>(is_unary(f) ? x_span : y_span)};
  const bool is_scalar[] = {!is_unary(f) && scalars == Scalars::kX,
                            !is_unary(f) && scalars == Scalars::kY};
  auto* out = static_cast<Result*>(out_span);
  Z padded[2][kLanes];
  Result results[kLanes];
  for (const int side : {0, 1})
    std::fill_n(padded[side], kLanes, count > 0 ? *operands[side] : Z());
  for (std::int64_t done = 0; done < count; done += kLanes) {
    const std::int64_t size = std::min(kLanes, count - done);
    const auto lanes_of = [&](int side) -> const Z* {
      if (!is_scalar[side] && size == kLanes) return operands[side] + done;
      if (!is_scalar[side]) std::copy_n(operands[side] + done, size, padded[side]);
      return padded[side];
    };
    const Z* xs = lanes_of(0);
    const Z* ys = is_unary(f) ? xs : lanes_of(1);
    const Complex x = Load(xs);
    const Complex y = Load(ys);
    auto is_sound = Store(Apply<f>(x, y), results);
    if constexpr (sizeof(Z) > 8)
      is_sound = hn::And(is_sound, hn::And(IsModerate(x), IsModerate(y)));
    if (HWY_UNLIKELY(!hn::AllTrue(kTag, is_sound))) {
      double flags[kLanes];
      hn::StoreU(hn::IfThenElseZero(is_sound, Splat(kTag, 1)), kTag, flags);
      const SpanFunction plain = plain_span_kernel(f, dtype_of<Z>()).function;
      for (std::int64_t i = 0; i < size; ++i) {
        if (flags[i] == 0) plain(xs + i, ys + i, results + i, 1, Scalars::kNeither);
      }
    }
    if (size == kLanes) {
      std::copy_n(results, kLanes, out + done);
    } else {
      std::copy_n(results, size, out + done);
    }
  }
}

template <Elementwise f, class Z>
constexpr SpanKernel make_kernel() {
  if constexpr (std::is_void_v<decltype(Apply<f>(std::declval<Complex>(),
                                                 std::declval<Complex>()))>) {
    return {};
  } else {
    using Result = std::conditional_t<f == kComplexAbs || f == kAngle, typename Z::value_type, Z>;
    return {run_span<f, Z, Result>, f >= kExp ? 4.0F : 1.0F, sizeof(Z), sizeof(Result)};
  }
}

template <class Z, int... kIndex>
SpanKernel look_up(Elementwise f, std::integer_sequence<int, kIndex...> /*functions*/) {
  static constexpr SpanKernel kKernels[] = {make_kernel<static_cast<Elementwise>(kIndex), Z>()...};
  return kKernels[static_cast<int>(f)];
}

SpanKernel find_complex_kernel(Elementwise f, DType dtype) {
  constexpr auto kAll = std::make_integer_sequence<int, kElementwiseCount>();
  if (dtype == complex64) return look_up<std::complex<float>>(f, kAll);
  return dtype == complex128 ? look_up<std::complex<double>>(f, kAll) : SpanKernel{};
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_complex_kernel);

SpanKernel complex_span_kernel(Elementwise f, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_complex_kernel)(f, dtype);
}

}  // namespace suiro::kernels
#endif
