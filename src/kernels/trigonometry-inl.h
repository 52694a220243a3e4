// Tangents, inverse circular functions and hyperbolic ones, on the terms of vector_math-inl.h.
#if defined(SUIRO_KERNELS_TRIGONOMETRY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_TRIGONOMETRY_INL_H
#undef SUIRO_KERNELS_TRIGONOMETRY_INL_H
#else
#define SUIRO_KERNELS_TRIGONOMETRY_INL_H
#endif

#include "kernels/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace math_detail {

// Chebyshev fits in z = x^2 of (f(x) / x - 1) / z: for atan up to 1, and for asin up to a half.
inline constexpr std::array kAtanFloats = {-0.3333333,  0.1999974,   -0.14278568,
                                           0.110337645, -0.0865688,  0.06250169,
                                           -0.03587154, 0.013507771, -0.0023869972};
inline constexpr std::array kAtanDoubles = {
    -0.3333333333333333,    0.1999999999999753,    -0.14285714285384132,    0.11111111093490827,
    -0.09090908590891934,   0.07692298971033217,   -0.06666564699289104,    0.05881506877793656,
    -0.052579733342841106,  0.04737749579527779,   -0.04260356632601652,    0.03749486812535247,
    -0.031277189066996385,  0.023696731580048622,  -0.015535152475414177,   0.008368931178450162,
    -0.0034958859739163094, 0.0010496035084968515, -0.00019996189377901382, 1.806195461861215e-05};
inline constexpr std::array kAsinFloats = {0.16666673, 0.07498855, 0.04500138, 0.026554542,
                                           0.038085025};
inline constexpr std::array kAsinDoubles = {
    0.16666666666666669, 0.07499999999998433,  0.04464285714635543,  0.030381944138531247,
    0.02237217294214989, 0.017352392720869973, 0.013971212973552933, 0.011479177415184906,
    0.01032281435018578, 0.005457506718640358, 0.01740087944269402,  -0.014851887071247204,
    0.028757851367421566};

/// From here on, x * x hides 1.
inline constexpr double kSquareSaturation = 0x1p28;

/// quarter_turns * pi / 2 - angle, with what rounding pi / 2 loses.
template <class D>
HWY_INLINE hn::Vec<D> Complement(D d, int quarter_turns, hn::Vec<D> angle) {
  constexpr auto kHigh = static_cast<hn::TFromD<D>>(std::numbers::pi / 2);
  constexpr double kLow = (std::numbers::pi / 2 - kHigh) + 6.123233995736766e-17;
  return hn::Add(hn::Sub(Splat(d, quarter_turns * kHigh), angle), Splat(d, quarter_turns * kLow));
}

/// The angle whose tangent is `ratio`, which is at most 1, or its inverse where `is_steep`.
template <class D>
HWY_INLINE hn::Vec<D> AcuteAngle(D d, hn::Vec<D> ratio, hn::Mask<D> is_steep) {
  const auto z = hn::Mul(ratio, ratio);
  const auto angle =
      hn::MulAdd(hn::Mul(ratio, z), Polynomial<kAtanFloats, kAtanDoubles>(d, z), ratio);
  return hn::IfThenElse(is_steep, Complement(d, 1, angle), angle);
}

/// asin(size) up to a half, and acos(size) where `is_far` beyond that.
template <class D>
HWY_INLINE hn::Vec<D> NearerAngle(D d, hn::Vec<D> size, hn::Mask<D> is_far) {
  const auto half = Splat(d, 0.5);
  const auto z = hn::IfThenElse(is_far, hn::NegMulAdd(half, size, half), hn::Mul(size, size));
  const auto sine = hn::IfThenElse(is_far, hn::Sqrt(hn::Mul(z, Splat(d, 4))), size);
  return hn::MulAdd(hn::Mul(sine, z), Polynomial<kAsinFloats, kAsinDoubles>(d, z), sine);
}

template <class T>
T exact_tan(T x, T /*unused*/) {
  return std::tan(x);
}

template <class T>
T exact_atan2(T y, T x) {
  return std::atan2(y, x);
}

}  // namespace math_detail

template <class D>
HWY_INLINE hn::Vec<D> Tan(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const hn::RebindToUnsigned<D> du;
  auto rounded = x;
  const auto r = ReducedAngle(d, hn::Abs(x), rounded);
  const auto is_odd = hn::RebindMask(d, hn::TestBit(hn::BitCast(du, rounded), hn::Set(du, 1)));
  const auto sine = SmallSine(d, r);
  const auto cosine = SmallCosine(d, r);
  const auto y =
      hn::Div(hn::IfThenElse(is_odd, hn::Neg(cosine), sine), hn::IfThenElse(is_odd, sine, cosine));
  return ExactIfLarge(d, x, hn::Xor(y, hn::And(x, hn::SignBit(d))), exact_tan<hn::TFromD<D>>);
}

template <class D>
HWY_INLINE hn::Vec<D> Atan(D d, hn::Vec<D> x) {
  const auto size = hn::Abs(x);
  const auto is_steep = hn::Gt(size, Splat(d, 1));
  const auto ratio = hn::IfThenElse(is_steep, hn::Div(Splat(d, 1), size), size);
  return hn::CopySign(math_detail::AcuteAngle(d, ratio, is_steep), x);
}

template <class D>
HWY_INLINE hn::Vec<D> Atan2(D d, hn::Vec<D> y, hn::Vec<D> x) {
  using namespace math_detail;
  const auto is_steep = hn::Gt(hn::Abs(y), hn::Abs(x));
  const auto less = hn::Abs(hn::IfThenElse(is_steep, x, y));
  const auto more = hn::Abs(hn::IfThenElse(is_steep, y, x));
  const auto ratio = hn::IfThenElse(hn::Eq(more, hn::Zero(d)), less, hn::Div(less, more));
  auto angle = AcuteAngle(d, ratio, is_steep);
  const auto is_left = hn::Lt(hn::CopySign(Splat(d, 1), x), hn::Zero(d));
  angle = hn::CopySign(hn::IfThenElse(is_left, Complement(d, 2, angle), angle), y);
  return ExactWhere(d, hn::IsNaN(angle), y, x, angle, exact_atan2<hn::TFromD<D>>);
}

template <class D>
HWY_INLINE hn::Vec<D> Asin(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto is_far = hn::Gt(hn::Abs(x), Splat(d, 0.5));
  const auto angle = NearerAngle(d, hn::Abs(x), is_far);
  return hn::CopySign(hn::IfThenElse(is_far, Complement(d, 1, angle), angle), x);
}

template <class D>
HWY_INLINE hn::Vec<D> Acos(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto is_far = hn::Gt(hn::Abs(x), Splat(d, 0.5));
  const auto angle = NearerAngle(d, hn::Abs(x), is_far);
  const auto far = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), Complement(d, 2, angle), angle);
  return hn::IfThenElse(is_far, far, Complement(d, 1, hn::CopySign(angle, x)));
}

// These two take a large exponential in halves, since it would overflow before they do.

inline Doubles Sinh(Doubles x) {
  const DoubleTag d;
  const auto half = Splat(d, 0.5);
  const auto size = hn::Abs(x);
  const auto is_large = hn::Gt(size, Splat(d, math_detail::kExpSaturation));
  const auto excess = Expm1(d, hn::IfThenElse(is_large, hn::Mul(size, half), size));
  const auto power = hn::Add(excess, Splat(d, 1));
  const auto small = hn::Mul(half, hn::Add(excess, hn::Div(excess, power)));
  return hn::CopySign(hn::IfThenElse(is_large, hn::Mul(hn::Mul(half, power), power), small), x);
}

inline Doubles Cosh(Doubles x) {
  const DoubleTag d;
  const auto half = Splat(d, 0.5);
  const auto size = hn::Abs(x);
  const auto is_large = hn::Gt(size, Splat(d, math_detail::kExpSaturation));
  const auto power = Exp(d, hn::IfThenElse(is_large, hn::Mul(size, half), size));
  return hn::IfThenElse(is_large, hn::Mul(hn::Mul(half, power), power),
                        hn::MulAdd(half, power, hn::Div(half, power)));
}

/// log(1 + excess), or log(2 x) where x is so large that they are the same.
HWY_INLINE Doubles HyperbolicAngle(Doubles x, Doubles excess) {
  const DoubleTag d;
  const auto is_large = hn::Gt(x, Splat(d, math_detail::kSquareSaturation));
  const auto angle = Log1p(d, hn::IfThenElse(is_large, hn::Sub(x, Splat(d, 1)), excess));
  return hn::Add(angle, hn::IfThenElseZero(is_large, Splat(d, std::numbers::ln2)));
}

inline Doubles Asinh(Doubles x) {
  const auto one = Splat(DoubleTag(), 1);
  const auto rise = hn::Div(hn::Mul(x, x), hn::Add(one, hn::Sqrt(hn::MulAdd(x, x, one))));
  return hn::CopySign(HyperbolicAngle(hn::Abs(x), hn::Add(hn::Abs(x), rise)), x);
}

inline Doubles Acosh(Doubles x) {
  const DoubleTag d;
  const auto t = hn::Sub(x, Splat(d, 1));
  const auto angle = HyperbolicAngle(x, hn::Add(t, hn::Sqrt(hn::MulAdd(t, t, hn::Add(t, t)))));
  return hn::IfThenElse(hn::Lt(t, hn::Zero(d)), hn::NaN(d), angle);
}

template <class D>
HWY_INLINE hn::Vec<D> Atanh(D d, hn::Vec<D> x) {
  const auto size = hn::Abs(x);
  const auto twice = Log1p(d, hn::Div(hn::Add(size, size), hn::Sub(Splat(d, 1), size)));
  return hn::CopySign(hn::Mul(twice, Splat(d, 0.5)), x);
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
