// The error, gamma, zeta and Bessel functions, on the terms of vector_math-inl.h.
#if defined(SUIRO_KERNELS_SPECIAL_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_SPECIAL_MATH_INL_H
#undef SUIRO_KERNELS_SPECIAL_MATH_INL_H
#else
#define SUIRO_KERNELS_SPECIAL_MATH_INL_H
#endif

#include "kernels/trigonometry-inl.h"

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace math_detail {

// Fits of erf(x) / x - 1 in x^2, for x up to 1.
inline constexpr std::array kErfFloats = {0.128379167,   -0.376126299,  0.112836257,
                                          -0.0268553987, 0.00519121661, -0.0008034828,
                                          7.93342247e-05};
inline constexpr std::array kErfDoubles = {
    0.12837916709551256,     -0.37612638903183543,   0.11283791670945006,
    -0.02686617064323777,    0.0052239776071164225,  -0.0008548325975389692,
    0.00012055294904839707,  -1.492473690741966e-05, 1.6447424703317362e-06,
    -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10};
// Of erfc(x) in x - 2.5, to within 1e-8, for x from 1 to where it is lost beside 1.
inline constexpr double kErfSaturation = 3.93;
inline constexpr std::array kFarErfcFloats = {
    0.0004069547,  -0.0021782108, 0.005445567,   -0.008351373,   0.0086236205,
    -0.006110792,  0.0027944078,  -0.0005573472, -0.0002541296,  0.00026802503,
    -8.452862e-05, -1.669866e-05, 1.6978749e-05, -6.6448166e-07, -1.0710633e-06};
// Of erfc(x) exp(x^2) (x + 1/2) in (x - 3) / (x + 3), for positive x.
inline constexpr std::array kErfcFloats = {
    0.626504029, -0.06781055,  -0.023781078,  0.06482236,     -0.05963764,    0.0341566,
    -0.01188178, 0.0012533893, 0.00093753013, -0.00036704104, -4.6268844e-05, 4.0037274e-05};
inline constexpr std::array kErfcDoubles = {
    0.6265040291348648,     -0.06781055306229058,    -0.023781147176725435,  0.0648225793513803,
    -0.05963683170765349,   0.03415401367198924,     -0.011885257459322944,  0.0012646959080331195,
    0.0009443451795780776,  -0.00038991613605419956, -5.257989990750589e-05, 6.254967617781554e-05,
    2.4747424962852974e-06, -1.0050283965644614e-05, -3.657552582079531e-07, 1.736207301437843e-06,
    1.7841919576996102e-07, -3.0832480388021764e-07, -7.080032470132994e-08, 5.0935003000364426e-08,
    2.090392349422791e-08,  -6.663182406501917e-09,  -4.250198964886308e-09, 4.942899415569683e-10,
    4.432109508213546e-10};
// Of log(Gamma(2 + u)) / u, for u within a half of zero.
inline constexpr std::array kLogGammaDoubles = {
    0.42278433509846713,     0.3224670334241132,     -0.06735230105319563,    0.02058080842778338,
    -0.007385551028935545,   0.002890510330865901,   -0.0011927539009983087,  0.0005096695196526673,
    -0.00022315497746292723, 9.945761692157133e-05,  -4.4923727564247656e-05, 2.050601970174762e-05,
    -9.45628851510172e-06,   4.3828545383846665e-06, -1.9743106888421067e-06, 9.242852225162277e-07,
    -5.811277768921246e-07,  2.7475390051909663e-07};

/// B(2), B(4), ...
inline constexpr std::array kBernoulli = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                          5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
/// How many terms of a sum come before an asymptotic series takes over.
inline constexpr int kDirectTerms = 12;

/// B(n) / divisor(n), for each even n.
constexpr auto bernoulli_over(double (*divisor)(int)) {
  auto terms = kBernoulli;
  for (int k = 0; k < std::ssize(terms); ++k) terms[k] /= divisor(2 * k + 2);
  return terms;
}

inline constexpr auto kStirlingTerms = bernoulli_over([](int n) -> double { return n * (n - 1); });
inline constexpr auto kDigammaTerms = bernoulli_over([](int n) -> double { return n; });

/// The series of I(x) / x^order in x^2 if `kIsNear`, and else of I(x) sqrt(x) / exp(x) in 1 / x.
template <int kOrder, bool kIsNear, int kCount>
inline constexpr auto kBesselTerms = [] {
  std::array<double, kCount> terms = {kIsNear ? 1.0 / (kOrder + 1)
                                              : std::numbers::inv_sqrtpi / std::numbers::sqrt2};
  for (int k = 1; k < kCount; ++k) {
    terms[k] = kIsNear ? terms[k - 1] / (4 * k * (k + kOrder))
                       : terms[k - 1] * ((2 * k - 1) * (2 * k - 1) - 4 * kOrder) / (8 * k);
  }
  return terms;
}();

/// erfc of a `size` that is not negative.
template <class D>
HWY_INLINE hn::Vec<D> ErfcTail(D d, hn::Vec<D> size) {
  const auto vanished = Splat(d, 30);
  const auto x = hn::IfThenElse(hn::Gt(size, vanished), vanished, size);
  const auto t = hn::Div(hn::Sub(x, Splat(d, 3)), hn::Add(x, Splat(d, 3)));
  const auto scaled =
      hn::Div(Polynomial<kErfcFloats, kErfcDoubles>(d, t), hn::Add(x, Splat(d, 0.5)));
  return hn::Mul(Exp(d, hn::Neg(hn::Mul(x, x))), hn::NegMulAdd(scaled, SquareError(d, x), scaled));
}

inline double exact_log_gamma(double x, double /*unused*/) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

HWY_INLINE hn::Mask<DoubleTag> IsWhole(Doubles x) { return hn::Eq(hn::Floor(x), x); }

/// base^-s. Unless `kIsPrecise`, it is good only for rounding to float.
template <bool kIsPrecise>
Doubles InversePower(Doubles base, Doubles s) {
  const DoubleTag d;
  constexpr int kMostFactors = 8;
  const auto is_product = hn::And(IsWhole(s), hn::Le(s, Splat(d, kMostFactors)));
  if (!kIsPrecise && hn::AllFalse(d, is_product)) {
    const auto power = RoughPositivePower(base, hn::Neg(s));
    return ExactWhere(d, hn::IsNaN(power), base, hn::Neg(s), power, exact_pow<double>);
  }
  auto product = base;

  for (int k = 2; k <= kMostFactors; ++k) {
    product = hn::IfThenElse(hn::Ge(s, Splat(d, k)), hn::Mul(product, base), product);
  }
  const auto inverse = hn::Div(Splat(d, 1), product);
  if (hn::AllTrue(d, is_product)) return inverse;
  const auto power = kIsPrecise ? hn::NaN(d) : RoughPositivePower(base, hn::Neg(s));
  return hn::IfThenElse(
      is_product, inverse,
      ExactWhere(d, hn::IsNaN(power), base, hn::Neg(s), power, exact_pow<double>));
}

/// By the Euler-Maclaurin formula, for a positive q.
template <bool kIsPrecise>
Doubles PositiveZeta(Doubles s, Doubles q) {
  const DoubleTag d;
  constexpr int kTerms = kIsPrecise ? kDirectTerms : kDirectTerms / 2;
  const auto rest = hn::Add(q, Splat(d, kTerms));
  const auto z = hn::Div(Splat(d, 1), hn::Mul(rest, rest));
  auto series = hn::Zero(d);
  for (int k = kBernoulli.size(); k > 0; --k) {
    const auto rising = hn::Mul(hn::Add(s, Splat(d, 2 * k - 1)), hn::Add(s, Splat(d, 2 * k)));
    series = hn::MulAdd(series, hn::Mul(rising, z),
                        Splat(d, kBernoulli[k - 1] * inverse_factorial(2 * k)));
  }
  const auto integral = hn::Div(rest, hn::Sub(s, Splat(d, 1)));
  const auto terms = hn::Add(integral, hn::MulAdd(series, hn::Div(s, rest), Splat(d, 0.5)));
  const auto power = InversePower<kIsPrecise>(rest, s);
  auto sum = hn::IfThenZeroElse(hn::Eq(power, hn::Zero(d)), hn::Mul(power, terms));
  // Far out, the power vanishes long before its integral does.
  const auto is_far =
      hn::And(hn::Eq(power, hn::Zero(d)), hn::Gt(rest, hn::Mul(s, Splat(d, 0x1p30))));
  if (!hn::AllFalse(d, is_far)) {
    const auto less = hn::Sub(s, Splat(d, 1));
    sum = hn::IfThenElse(is_far, hn::Div(InversePower<true>(rest, less), less), sum);
  }
  for (int k = kTerms - 1; k >= 0; --k) {
    sum = hn::Add(sum, InversePower<kIsPrecise>(hn::Add(q, Splat(d, k)), s));
  }
  return sum;
}

}  // namespace math_detail

template <class D>
HWY_INLINE hn::Vec<D> Erf(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto one = Splat(d, 1);
  const auto size = hn::Abs(x);
  auto y = hn::MulAdd(size, Polynomial<kErfFloats, kErfDoubles>(d, hn::Mul(x, x)), size);
  const auto is_far = hn::Gt(size, one);
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    const auto tail = Polynomial<kFarErfcFloats, kFarErfcFloats>(d, hn::Sub(size, Splat(d, 2.5)));
    y = hn::IfThenElse(
        is_far, hn::Sub(one, hn::IfThenElseZero(hn::Lt(size, Splat(d, kErfSaturation)), tail)), y);
  } else {
    y = hn::IfThenElse(is_far, hn::Sub(one, ErfcTail(d, size)), y);
  }
  return hn::CopySign(y, x);
}

template <class D>
HWY_INLINE hn::Vec<D> Erfc(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto tail = ErfcTail(d, hn::Abs(x));
  const auto far = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(Splat(d, 2), tail), tail);
  const auto erf = hn::MulAdd(x, Polynomial<kErfFloats, kErfDoubles>(d, hn::Mul(x, x)), x);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), Splat(d, 0.5)), hn::Sub(Splat(d, 1), erf), far);
}

inline Doubles LogGamma(Doubles x) {
  using namespace math_detail;
  const DoubleTag d;
  const auto one = Splat(d, 1);
  // A small x is stepped to 2 + u, and a large one takes Stirling's series.
  constexpr int kLastStepped = 8;
  const auto whole = hn::Round(x);
  const auto u = hn::Sub(x, whole);
  auto steps = hn::IfThenElse(hn::Lt(whole, one), hn::MulAdd(x, x, x),
                              hn::IfThenElse(hn::Eq(whole, one), x, one));
  for (int k = 2; k < kLastStepped; ++k) {
    steps =
        hn::IfThenElse(hn::Gt(whole, Splat(d, k)), hn::Mul(steps, hn::Add(u, Splat(d, k))), steps);
  }
  const auto is_large = hn::Gt(whole, Splat(d, kLastStepped));
  const auto log = Log(d, hn::IfThenElse(is_large, x, steps));
  const auto stepped = hn::IfThenElse(hn::Gt(whole, one), log, hn::Sub(hn::Zero(d), log));
  const auto small = hn::MulAdd(u, Polynomial<kLogGammaDoubles, kLogGammaDoubles>(d, u), stepped);

  constexpr double kHalfLogTwoPiLessHalf = 0.41893853320467274;
  const auto inverse = hn::Div(one, x);
  const auto series =
      hn::MulAdd(inverse, Polynomial<kStirlingTerms, kStirlingTerms>(d, hn::Mul(inverse, inverse)),
                 Splat(d, kHalfLogTwoPiLessHalf));
  const auto large = hn::MulAdd(hn::Sub(x, Splat(d, 0.5)), hn::Sub(log, one), series);
  return ExactWhere(d, hn::Le(x, hn::Zero(d)), x, x, hn::IfThenElse(is_large, large, small),
                    exact_log_gamma);
}

inline Doubles Digamma(Doubles given) {
  using namespace math_detail;
  const DoubleTag d;
  const auto one = Splat(d, 1);
  const auto is_mirrored = hn::Le(given, hn::Zero(d));
  const auto x = hn::IfThenElse(is_mirrored, hn::Sub(one, given), given);
  // The sum of 1 / (x + k) over the direct terms, as one fraction.
  auto numerator = one;
  auto denominator = x;
  for (int k = 1; k < kDirectTerms; ++k) {
    const auto factor = hn::Add(x, Splat(d, k));
    numerator = hn::MulAdd(numerator, factor, denominator);
    denominator = hn::Mul(denominator, factor);
  }
  const auto is_small = hn::Lt(x, Splat(d, kDirectTerms));
  const auto direct = hn::IfThenElseZero(is_small, hn::Div(numerator, denominator));
  const auto far = hn::Add(x, hn::IfThenElseZero(is_small, Splat(d, kDirectTerms)));

  const auto inverse = hn::Div(one, far);
  const auto series =
      hn::MulAdd(inverse, Polynomial<kDigammaTerms, kDigammaTerms>(d, hn::Mul(inverse, inverse)),
                 Splat(d, 0.5));
  const auto y = hn::NegMulAdd(inverse, series, hn::Sub(Log(d, far), direct));
  if (hn::AllFalse(d, is_mirrored)) return y;
  const auto pi = Splat(d, std::numbers::pi);
  const auto pole = hn::Div(pi, Tan(d, hn::Mul(pi, hn::Sub(given, hn::Round(given)))));
  return hn::IfThenElse(is_mirrored, hn::IfThenElse(IsWhole(given), hn::Inf(d), hn::Sub(y, pole)),
                        y);
}

/// Hurwitz's. Unless `kIsPrecise`, it is good only for rounding to float.
template <bool kIsPrecise>
Doubles Zeta(Doubles s, Doubles q) {
  using namespace math_detail;
  const DoubleTag d;
  const auto one = Splat(d, 1);
  const auto is_mirrored = hn::Le(q, hn::Zero(d));
  const auto fraction = hn::Sub(q, hn::Floor(q));
  auto y = PositiveZeta<kIsPrecise>(s, hn::IfThenElse(is_mirrored, fraction, q));
  if (!hn::AllFalse(d, is_mirrored)) {
    // The negative terms, mirrored, are the start of another such sum.
    const auto mirrored = hn::Sub(PositiveZeta<kIsPrecise>(s, hn::Sub(one, fraction)),
                                  PositiveZeta<kIsPrecise>(s, hn::Sub(one, q)));
    const auto is_even = IsWhole(hn::Mul(s, Splat(d, 0.5)));
    auto sum = hn::IfThenElse(is_even, hn::Add(y, mirrored), hn::Sub(y, mirrored));
    sum = hn::IfThenElse(IsWhole(q), hn::Inf(d), hn::IfThenElse(IsWhole(s), sum, hn::NaN(d)));
    y = hn::IfThenElse(is_mirrored, sum, y);
  }
  return hn::IfThenElse(hn::Eq(s, one), hn::Inf(d), hn::IfThenElse(hn::Lt(s, one), hn::NaN(d), y));
}

template <bool kIsPrecise>
Doubles Polygamma(Doubles order, Doubles x) {
  using namespace math_detail;
  const DoubleTag d;
  const auto one = Splat(d, 1);
  constexpr int kFirstInfiniteFactorial = 171;
  auto factor = hn::IfThenElse(IsWhole(hn::Mul(order, Splat(d, 0.5))), hn::Neg(one), one);
  for (int k = 2; k <= kFirstInfiniteFactorial; ++k) {
    const auto has_more = hn::Ge(order, Splat(d, k));
    if (hn::AllFalse(d, has_more)) break;
    factor = hn::IfThenElse(has_more, hn::Mul(factor, Splat(d, k)), factor);
  }
  auto y = hn::Mul(factor, Zeta<kIsPrecise>(hn::Add(order, one), x));
  const auto is_digamma = hn::Eq(order, hn::Zero(d));
  if (!hn::AllFalse(d, is_digamma)) y = hn::IfThenElse(is_digamma, Digamma(x), y);
  return hn::IfThenElse(hn::And(IsWhole(order), hn::Ge(order, hn::Zero(d))), y, hn::NaN(d));
}

namespace math_detail {

/// A factor of an incomplete gamma function, and its derivative by a.
struct GammaSum {
  Doubles value;
  Doubles slope;
};

/// The sum of x^n / (a (a + 1) ... (a + n)), in the lanes that are `open`.
HWY_INLINE GammaSum LowerGammaSum(Doubles a, Doubles x, hn::Mask<DoubleTag> open) {
  const DoubleTag d;
  const auto one = Splat(d, 1);
  auto term = hn::Div(one, a);
  auto harmonic = term;
  GammaSum sum = {term, hn::Neg(hn::Mul(term, term))};
  while (!hn::AllFalse(d, open)) {
    a = hn::Add(a, one);
    const auto inverse = hn::Div(one, a);
    term = hn::IfThenElseZero(open, hn::Mul(term, hn::Mul(x, inverse)));
    harmonic = hn::Add(harmonic, inverse);
    sum = {hn::Add(sum.value, term), hn::NegMulAdd(term, harmonic, sum.slope)};
    open = hn::And(open, hn::Gt(term, hn::Mul(sum.value, Splat(d, 1e-13))));
  }
  return sum;
}

/// Legendre's continued fraction, by Steed's method, in the lanes that are `open`.
HWY_INLINE GammaSum UpperGammaSum(Doubles a, Doubles x, hn::Mask<DoubleTag> open) {
  const DoubleTag d;
  const auto one = Splat(d, 1);
  auto b = hn::Add(hn::Sub(x, a), one);
  const auto first = hn::Div(one, b);
  GammaSum ratio = {first, hn::Mul(first, first)};
  GammaSum step = ratio;
  GammaSum sum = ratio;
  for (auto n = one; !hn::AllFalse(d, open); n = hn::Add(n, one)) {
    b = hn::Add(b, Splat(d, 2));
    const auto numerator = hn::Mul(n, hn::Sub(a, n));
    const GammaSum part = {hn::Mul(numerator, ratio.value),
                           hn::MulAdd(n, ratio.value, hn::Mul(numerator, ratio.slope))};
    ratio.value = hn::Div(one, hn::Add(b, part.value));
    ratio.slope = hn::Mul(hn::Mul(ratio.value, ratio.value), hn::Sub(one, part.slope));
    const GammaSum gain = {
        hn::Neg(hn::Mul(part.value, ratio.value)),
        hn::NegMulSub(part.slope, ratio.value, hn::Mul(part.value, ratio.slope))};
    step = {hn::Mul(gain.value, step.value),
            hn::MulAdd(gain.slope, step.value, hn::Mul(gain.value, step.slope))};
    sum = {hn::Add(sum.value, hn::IfThenElseZero(open, step.value)),
           hn::Add(sum.slope, hn::IfThenElseZero(open, step.slope))};
    open = hn::And(open, hn::Gt(hn::Add(hn::Abs(step.value), hn::Abs(step.slope)),
                                hn::Mul(sum.value, Splat(d, 1e-10))));
  }
  return sum;
}

}  // namespace math_detail

enum class IncompleteGamma : std::uint8_t { kLower, kUpper, kLowerByA, kDrawByA };

/// One of the functions of incomplete_functions.h, good for rounding to float. It leaves extreme
/// arguments to that function, `kExact`.
template <IncompleteGamma kWhich, double (*kExact)(double, double)>
Doubles RoughIncompleteGamma(Doubles a, Doubles x) {
  using namespace math_detail;
  using enum IncompleteGamma;
  const DoubleTag d;
  const auto is_plain = hn::And(hn::And(hn::Gt(a, Splat(d, 1e-3)), hn::Lt(a, Splat(d, 1000))),
                                hn::And(hn::Gt(x, hn::Zero(d)), hn::Lt(x, hn::Inf(d))));
  const auto is_lower = hn::Lt(x, hn::Add(a, Splat(d, 3)));
  const GammaSum lower = LowerGammaSum(a, x, hn::And(is_plain, is_lower));
  const GammaSum upper = UpperGammaSum(a, x, hn::AndNot(is_lower, is_plain));
  const auto log = Log(d, x);
  auto y = hn::IfThenElse(is_lower, lower.value, hn::Neg(upper.value));
  if constexpr (kWhich == kLowerByA || kWhich == kDrawByA) {
    y = hn::MulAdd(y, hn::Sub(log, Digamma(a)),
                   hn::IfThenElse(is_lower, lower.slope, hn::Neg(upper.slope)));
  }
  y = hn::Mul(
      y, kWhich == kDrawByA ? hn::Neg(x) : Exp(d, hn::MulSub(a, log, hn::Add(x, LogGamma(a)))));
  if constexpr (kWhich == kLower) y = hn::Add(y, hn::IfThenZeroElse(is_lower, Splat(d, 1)));
  if constexpr (kWhich == kUpper) y = hn::Sub(hn::IfThenElseZero(is_lower, Splat(d, 1)), y);
  return ExactWhere(d, hn::Not(is_plain), a, x, y, kExact);
}

/// The modified Bessel function of the first kind, of order 0 or 1, over exp(|x|).
template <int kOrder, class D>
HWY_INLINE hn::Vec<D> ScaledBessel(D d, hn::Vec<D> x) {
  using namespace math_detail;
  constexpr bool kIsFloat = sizeof(hn::TFromD<D>) == 4;
  const auto one = Splat(d, 1);
  const auto size = hn::Abs(x);
  const auto inverse = hn::Div(one, size);
  const auto is_far = hn::Gt(size, Splat(d, kIsFloat ? 9 : 20));
  auto y = size;
  if (!hn::AllTrue(d, is_far)) {
    y = Polynomial<kBesselTerms<kOrder, true, kIsFloat ? 17 : 36>,
                   kBesselTerms<kOrder, true, kIsFloat ? 17 : 36>>(d, hn::Mul(x, x));
    // The series grows as exp(|x|), and so magnifies the rounding of x^2, and of x^4 within it.
    const auto half_inverse = hn::Mul(inverse, Splat(d, 0.5));
    const auto lost = hn::MulAdd(SquareError(d, hn::Mul(x, x)), hn::Mul(half_inverse, inverse),
                                 SquareError(d, x));
    y = hn::MulAdd(y, hn::IfThenElseZero(hn::Gt(size, Splat(d, 2)), hn::Mul(lost, half_inverse)),
                   y);
    y = hn::Mul(kOrder == 0 ? y : hn::Mul(y, size), Exp(d, hn::Neg(size)));
  }
  if (!hn::AllFalse(d, is_far)) {
    const auto series = Polynomial<kBesselTerms<kOrder, false, kIsFloat ? 14 : 27>,
                                   kBesselTerms<kOrder, false, kIsFloat ? 14 : 27>>(d, inverse);
    y = hn::IfThenElse(is_far, hn::Div(series, hn::Sqrt(size)), y);
  }
  return kOrder == 0 ? y : hn::CopySign(y, x);
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
