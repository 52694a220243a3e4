// Elementary functions of float and double vectors, called as `Exp(d, x)`. Each is within a few
// units in the last place for every argument, and treats NaN, infinities, zeros and negatives as
// <cmath> does, except that denormals may count as zero. A lane's result does not depend on the
// other lanes. Highway's own versions hold only within narrow ranges.
#if defined(SUIRO_KERNELS_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_VECTOR_MATH_INL_H
#undef SUIRO_KERNELS_VECTOR_MATH_INL_H
#else
#define SUIRO_KERNELS_VECTOR_MATH_INL_H
#endif

#include "kernels/vector_memory-inl.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {

/// `value` in every lane, rounded to their type.
template <class D>
HWY_INLINE hn::Vec<D> Splat(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

/// The greater of `x` and `y`, or NaN if either is. Highway's Max differs among targets there.
template <class V>
HWY_INLINE V MaxOrNaN(V x, V y) {
  return hn::IfThenElse(hn::Or(hn::Lt(x, y), hn::IsNaN(y)), y, x);
}

template <class V>
HWY_INLINE V MinOrNaN(V x, V y) {
  return hn::IfThenElse(hn::Or(hn::Lt(y, x), hn::IsNaN(y)), y, x);
}

/// Applies a scalar function to each pair of lanes, for the rare cases that vector code leaves.
template <class D, class T = hn::TFromD<D>>
HWY_NOINLINE hn::Vec<D> EachLane(D d, hn::Vec<D> x, hn::Vec<D> y, T (*function)(T, T)) {
  T xs[hn::MaxLanes(D())];
  T ys[hn::MaxLanes(D())];
  hn::StoreU(x, d, xs);
  hn::StoreU(y, d, ys);
  for (std::size_t i = 0; i < hn::Lanes(d); ++i) xs[i] = function(xs[i], ys[i]);
  return hn::LoadU(d, xs);
}

/// `result`, but `exact` of x and y in the lanes of `where`, which should be rare.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> ExactWhere(D d, hn::Mask<D> where, hn::Vec<D> x, hn::Vec<D> y,
                                 hn::Vec<D> result, T (*exact)(T, T)) {
  if (HWY_LIKELY(hn::AllFalse(d, where))) return result;
  return hn::IfThenElse(where, EachLane(d, x, y, exact), result);
}

using DoubleTag = hn::ScalableTag<double>;
using Doubles = hn::Vec<DoubleTag>;

/// Whether MulAdd and its kin round once, as they do on every target but the portable ones.
inline constexpr bool kFusesProducts = HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR;

/// Highway's portable targets would turn an infinity into the greatest float.
template <class T>
HWY_INLINE auto RoundedTo(Doubles x) {
  const hn::Rebind<T, DoubleTag> narrow;
  if constexpr (sizeof(T) == 8) {
    return x;
  } else if constexpr (kFusesProducts) {
    return hn::DemoteTo(narrow, x);
  } else {
    double doubles[hn::MaxLanes(DoubleTag())];
    T floats[hn::MaxLanes(DoubleTag())];
    hn::StoreU(x, DoubleTag(), doubles);
    std::copy(std::begin(doubles), std::end(doubles), floats);
    return hn::LoadU(narrow, floats);
  }
}

/// Applies a function of one or two Doubles to vectors of any length. Floats are rounded once.
template <auto kFunction, class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> InDoubles(D d, hn::Vec<D> x, hn::Vec<D> y) {
  constexpr std::size_t kStep = hn::MaxLanes(DoubleTag());
  constexpr std::size_t kSize = HWY_MAX(kStep, hn::MaxLanes(D()));
  const DoubleTag wide;
  const hn::Rebind<T, DoubleTag> narrow;
  T xs[kSize];
  T ys[kSize];
  for (std::size_t i = 0; i < kSize; i += hn::Lanes(d)) {
    hn::StoreU(x, d, xs + i);
    hn::StoreU(y, d, ys + i);
  }
  const auto load = [&](const T* from) HWY_ATTR {
    if constexpr (sizeof(T) == 4) {
      return hn::PromoteTo(wide, hn::LoadU(narrow, from));
    } else {
      return hn::LoadU(wide, from);
    }
  };
  for (std::size_t i = 0; i < kSize; i += kStep) {
    Doubles result = load(xs + i);
    if constexpr (std::is_invocable_v<decltype(kFunction), Doubles>) {
      result = kFunction(result);
    } else {
      result = kFunction(result, load(ys + i));
    }
    hn::StoreU(RoundedTo<T>(result), narrow, xs + i);
  }
  return hn::LoadU(d, xs);
}

/// What rounding x * x loses.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> SquareError(D d, hn::Vec<D> x) {
  if constexpr (kFusesProducts) return hn::MulSub(x, x, hn::Mul(x, x));
  // Dekker's product, of two halves of the digits.
  const auto scaled = hn::Mul(x, Splat(d, sizeof(T) == 4 ? 0x1p12 + 1 : 0x1p27 + 1));
  const auto high = hn::Sub(scaled, hn::Sub(scaled, x));
  const auto low = hn::Sub(x, high);
  return hn::MulAdd(low, low,
                    hn::MulAdd(hn::Add(high, high), low, hn::MulSub(high, high, hn::Mul(x, x))));
}

/// The sum of kTerms[kFirst + 2 k] * square^k.
template <const auto& kTerms, std::size_t kFirst, class D>
HWY_INLINE hn::Vec<D> AlternateTerms(D d, hn::Vec<D> square) {
  constexpr double kCoefficient = kTerms[kFirst];
  if constexpr (kFirst + 2 >= kTerms.size()) {
    return Splat(d, kCoefficient);
  } else {
    return hn::MulAdd(AlternateTerms<kTerms, kFirst + 2>(d, square), square,
                      Splat(d, kCoefficient));
  }
}

/// The sum of kTerms[k] * x^k, or for doubles of kDoubleTerms. The even and odd terms are two
/// chains, which run side by side.
template <const auto& kTerms, const auto& kDoubleTerms, class D>
HWY_INLINE hn::Vec<D> Polynomial(D d, hn::Vec<D> x) {
  const auto square = hn::Mul(x, x);
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    constexpr double kFirst = kTerms[0];
    return hn::MulAdd(
        hn::MulAdd(AlternateTerms<kTerms, 2>(d, square), x, AlternateTerms<kTerms, 1>(d, square)),
        x, Splat(d, kFirst));
  } else {
    constexpr double kFirst = kDoubleTerms[0];
    return hn::MulAdd(hn::MulAdd(AlternateTerms<kDoubleTerms, 2>(d, square), x,
                                 AlternateTerms<kDoubleTerms, 1>(d, square)),
                      x, Splat(d, kFirst));
  }
}

namespace math_detail {

/// Each constant that is split into parts has so few bits in all but the last that multiplying
/// them by the reduction's integer is exact.
template <class T>
struct Format;

template <>
struct Format<float> {
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
  static constexpr double kLn2High = 0x1.62e4p-1;
  static constexpr double kLn2Low = 0x1.7f7d1cp-20;
  static constexpr double kExpLeast = -0x1.5d589ep6;
  static constexpr double kExpGreatest = 0x1.62e42ep6;
  static constexpr double kHalfPi[] = {0x1.92p0, 0x1fbp-20, 0x544p-32, 0x42d184p-56};
  static constexpr double kTrigLimit = 0x1p13;
  static constexpr int kExpTerms = 6;
  static constexpr int kLogTerms = 4;
  static constexpr int kTrigTerms = 4;
};

template <>
struct Format<double> {
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr double kLn2High = 0x1.62e42feep-1;
  static constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  static constexpr double kExpLeast = -0x1.6232bdd7abcd2p9;
  static constexpr double kExpGreatest = 0x1.62e42fefa39efp9;
  static constexpr double kHalfPi[] = {0x1.921fb544p0, 0x42d18469p-64, 0x898cc517p-96,
                                       0x1b839a252049cp-152};
  static constexpr double kTrigLimit = 0x1p20;
  static constexpr int kExpTerms = 12;
  static constexpr int kLogTerms = 10;
  static constexpr int kTrigTerms = 8;
};

template <class D>
using FormatOf = Format<hn::TFromD<D>>;

constexpr double inverse_factorial(int n) { return n < 2 ? 1 : inverse_factorial(n - 1) / n; }

// The coefficients of Taylor series, after their leading terms.
constexpr double exp_term(int k) { return inverse_factorial(k + 2); }
constexpr double log_term(int k) { return 2.0 / (2 * k + 3); }
constexpr double sin_term(int k) { return (k % 2 == 0 ? -1 : 1) * inverse_factorial(2 * k + 3); }
constexpr double cos_term(int k) { return (k % 2 == 0 ? -1 : 1) * inverse_factorial(2 * k + 2); }

template <double (*kTerm)(int), int kCount>
inline constexpr auto kLaterTerms = [] {
  std::array<double, kCount - 1> terms = {};
  for (int k = 1; k < kCount; ++k) terms[k - 1] = kTerm(k);
  return terms;
}();

/// The sum of kTerm(k) * x^k for k below kCount.
template <double (*kTerm)(int), int kCount, int kFirst = 0, class D>
HWY_INLINE hn::Vec<D> Series(D d, hn::Vec<D> x) {
  constexpr double kCoefficient = kTerm(kFirst);
  if constexpr (kFirst + 1 == kCount) {
    return Splat(d, kCoefficient);
  } else if constexpr (kFirst == 1 && kCount >= 8) {
    // One chain of so many would keep the processor waiting.
    return Polynomial<kLaterTerms<kTerm, kCount>, kLaterTerms<kTerm, kCount>>(d, x);
  } else {
    return hn::MulAdd(Series<kTerm, kCount, kFirst + 1>(d, x), x, Splat(d, kCoefficient));
  }
}

/// Adding this rounds a small number to an integer, and leaves that in the sum's low bits.
template <class D>
HWY_INLINE hn::Vec<D> Rounder(D d) {
  return Splat(d, 1.5 * static_cast<double>(1ULL << FormatOf<D>::kFractionBits));
}

/// x * 2^n, where `rounded` is n + Rounder. The result must be a normal number.
template <class D>
HWY_INLINE hn::Vec<D> Scale(D d, hn::Vec<D> x, hn::Vec<D> rounded) {
  const hn::RebindToUnsigned<D> du;
  const auto exponent = hn::ShiftLeft<FormatOf<D>::kFractionBits>(hn::BitCast(du, rounded));
  return hn::BitCast(d, hn::Add(hn::BitCast(du, x), exponent));
}

/// The q for which exp(x) = (1 + q) * 2^n. Sets `rounded` to n + Rounder.
template <int kTerms = 0, class D>
HWY_INLINE hn::Vec<D> ExpFraction(D d, hn::Vec<D> x, hn::Vec<D>& rounded) {
  using F = FormatOf<D>;
  rounded = hn::MulAdd(x, Splat(d, std::numbers::log2e), Rounder(d));
  const auto n = hn::Sub(rounded, Rounder(d));
  const auto r = hn::NegMulAdd(n, Splat(d, F::kLn2Low), hn::NegMulAdd(n, Splat(d, F::kLn2High), x));
  return hn::MulAdd(hn::Mul(r, r), Series < exp_term, kTerms == 0 ? F::kExpTerms : kTerms > (d, r),
                    r);
}

/// Applies the guards for an exponential `y` that is right only within the normal range.
template <class D>
HWY_INLINE hn::Vec<D> InfiniteIfTooGreat(D d, hn::Vec<D> x, hn::Vec<D> y) {
  return hn::IfThenElse(hn::Le(x, Splat(d, FormatOf<D>::kExpGreatest)), y, hn::Add(x, hn::Inf(d)));
}

/// Beyond this, exp(x) hides 1 and 1 hides exp(-x), even in a double.
inline constexpr double kExpSaturation = 40;

template <class D>
HWY_INLINE hn::Vec<D> SmallSine(D d, hn::Vec<D> r) {
  const auto z = hn::Mul(r, r);
  return hn::MulAdd(hn::Mul(r, z), Series<sin_term, FormatOf<D>::kTrigTerms>(d, z), r);
}

template <class D>
HWY_INLINE hn::Vec<D> SmallCosine(D d, hn::Vec<D> r) {
  const auto z = hn::Mul(r, r);
  return hn::MulAdd(z, Series<cos_term, FormatOf<D>::kTrigTerms + 1>(d, z), Splat(d, 1));
}

/// x - n * pi / 2 for the nearest n, and x from 0 to kTrigLimit. Sets `rounded` to n + Rounder.
template <class D>
HWY_INLINE hn::Vec<D> ReducedAngle(D d, hn::Vec<D> x, hn::Vec<D>& rounded) {
  rounded = hn::MulAdd(x, Splat(d, 2 * std::numbers::inv_pi), Rounder(d));
  const auto n = hn::Sub(rounded, Rounder(d));
#pragma GCC unroll 4
  for (const double part : FormatOf<D>::kHalfPi) x = hn::NegMulAdd(n, Splat(d, part), x);
  return x;
}

/// sin(x + quarter_turns * pi / 2), for x from 0 to kTrigLimit and 0 or 1 turns.
template <class D>
HWY_INLINE hn::Vec<D> TurnedSine(D d, hn::Vec<D> x, unsigned quarter_turns) {
  const hn::RebindToUnsigned<D> du;
  // Below pi / 4 the reduction changes nothing.
  if (hn::AllTrue(d, hn::Lt(x, Splat(d, 0.785)))) {
    return quarter_turns == 0 ? SmallSine(d, x) : SmallCosine(d, x);
  }
  auto rounded = x;
  const auto r = ReducedAngle(d, x, rounded);
  const auto quadrant = hn::Add(hn::BitCast(du, rounded), hn::Set(du, quarter_turns));
  const auto is_odd = hn::RebindMask(d, hn::TestBit(quadrant, hn::Set(du, 1)));
  const auto sign = hn::BitCast(d, hn::ShiftLeft<sizeof(hn::TFromD<D>) * 8 - 2>(quadrant));
  return hn::Xor(hn::IfThenElse(is_odd, SmallCosine(d, r), SmallSine(d, r)),
                 hn::And(sign, hn::SignBit(d)));
}

/// `y`, but `exact` of `x` in the lanes that are too large for TurnedSine.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> ExactIfLarge(D d, hn::Vec<D> x, hn::Vec<D> y, T (*exact)(T, T)) {
  return ExactWhere(d, hn::Gt(hn::Abs(x), Splat(d, FormatOf<D>::kTrigLimit)), x, x, y, exact);
}

template <class T>
T exact_sin(T x, T /*unused*/) {
  return std::sin(x);
}

template <class T>
T exact_cos(T x, T /*unused*/) {
  return std::cos(x);
}

}  // namespace math_detail

/// `kTerms`, here and in Log, cuts the series short.
template <int kTerms = 0, class D>
HWY_INLINE hn::Vec<D> Exp(D d, hn::Vec<D> x) {
  using namespace math_detail;
  auto rounded = x;
  const auto fraction = hn::Add(ExpFraction<kTerms>(d, x, rounded), Splat(d, 1));
  const auto underflows = hn::Lt(x, Splat(d, FormatOf<D>::kExpLeast));
  return InfiniteIfTooGreat(d, x, hn::IfThenZeroElse(underflows, Scale(d, fraction, rounded)));
}

template <class D>
HWY_INLINE hn::Vec<D> Expm1(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto one = Splat(d, 1);
  auto rounded = x;
  const auto q = ExpFraction(d, x, rounded);
  const auto power = Scale(d, one, rounded);
  auto y = hn::MulAdd(power, q, hn::Sub(power, one));
  y = hn::IfThenElse(hn::Gt(x, Splat(d, kExpSaturation)), Scale(d, hn::Add(q, one), rounded), y);
  y = hn::IfThenElse(hn::Lt(x, Splat(d, -kExpSaturation)), one, y);
  return hn::CopySign(InfiniteIfTooGreat(d, x, y), x);
}

template <class D>
HWY_INLINE hn::Vec<D> Tanh(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto one = Splat(d, 1);
  const auto limit = Splat(d, kExpSaturation);
  const auto twice = hn::Abs(hn::Add(x, x));
  auto rounded = x;
  const auto q = ExpFraction(d, hn::IfThenElse(hn::Gt(twice, limit), limit, twice), rounded);
  const auto power = Scale(d, one, rounded);
  const auto expm1 = hn::MulAdd(power, q, hn::Sub(power, one));
  return hn::CopySign(hn::Div(expm1, hn::Add(expm1, Splat(d, 2))), x);
}

template <class D>
HWY_INLINE hn::Vec<D> Sigmoid(D d, hn::Vec<D> x) {
  const auto one = Splat(d, 1);
  return hn::Div(one, hn::Add(one, Exp(d, hn::Neg(x))));
}

template <int kTerms = 0, class D>
HWY_INLINE hn::Vec<D> Log(D d, hn::Vec<D> x) {
  using namespace math_detail;
  using F = FormatOf<D>;
  const hn::RebindToUnsigned<D> du;
  // Split x into m * 2^n, with m between sqrt(1/2) and sqrt(2).
  const auto one = Splat(d, 1);
  const auto least = hn::BitCast(du, Splat(d, std::numbers::sqrt2 / 2));
  const auto bits = hn::Add(hn::BitCast(du, x), hn::Sub(hn::BitCast(du, one), least));
  const auto biased = hn::ShiftRight<F::kFractionBits>(bits);
  const auto n = hn::Sub(hn::BitCast(d, hn::Add(biased, hn::BitCast(du, Rounder(d)))),
                         hn::Add(Rounder(d), Splat(d, F::kBias)));
  const auto m = hn::Add(hn::Sub(bits, hn::ShiftLeft<F::kFractionBits>(biased)), least);
  // log(1 + f) = 2 atanh(s), for s = f / (2 + f).
  const auto f = hn::Sub(hn::BitCast(d, m), one);
  const auto s = hn::Div(f, hn::Add(f, Splat(d, 2)));
  const auto z = hn::Mul(s, s);
  const auto excess = hn::Mul(
      s, hn::NegMulAdd(z, Series < log_term, kTerms == 0 ? F::kLogTerms : kTerms > (d, z), f));
  const auto small = hn::Sub(f, hn::NegMulAdd(n, Splat(d, F::kLn2Low), excess));
  auto y = hn::MulAdd(n, Splat(d, F::kLn2High), small);

  const auto least_normal = hn::Set(d, std::numeric_limits<hn::TFromD<D>>::min());
  y = hn::IfThenElse(hn::Lt(x, least_normal), hn::Neg(hn::Inf(d)), y);
  y = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::NaN(d), y);
  return hn::IfThenElse(hn::Lt(x, hn::Inf(d)), y, x);
}

template <class D>
HWY_INLINE hn::Vec<D> Log1p(D d, hn::Vec<D> x) {
  const auto one = Splat(d, 1);
  const auto sum = hn::Add(x, one);
  // What rounding the sum lost, times the logarithm's slope.
  const auto correction = hn::Div(hn::Sub(x, hn::Sub(sum, one)), sum);
  return hn::CopySign(hn::Add(Log(d, sum), hn::IfThenZeroElse(hn::IsNaN(correction), correction)),
                      x);
}

template <class D>
HWY_INLINE hn::Vec<D> Sin(D d, hn::Vec<D> x) {
  using namespace math_detail;
  const auto y = hn::Xor(TurnedSine(d, hn::Abs(x), 0), hn::And(x, hn::SignBit(d)));
  return ExactIfLarge(d, x, y, exact_sin<hn::TFromD<D>>);
}

template <class D>
HWY_INLINE hn::Vec<D> Cos(D d, hn::Vec<D> x) {
  using namespace math_detail;
  return ExactIfLarge(d, x, TurnedSine(d, hn::Abs(x), 1), exact_cos<hn::TFromD<D>>);
}

template <class T>
T exact_pow(T x, T y) {
  return std::pow(x, y);
}

/// exp(y log(x)), with only as many terms as rounding to float needs.
HWY_INLINE Doubles RoughPositivePower(Doubles x, Doubles y) {
  return Exp<9>(DoubleTag(), hn::Mul(y, Log<6>(DoubleTag(), x)));
}

/// x^y, good for rounding to float. NaN for 0^0, 1^inf and such.
HWY_INLINE Doubles RoughPower(Doubles x, Doubles y) {
  const DoubleTag d;
  const auto size = RoughPositivePower(hn::Abs(x), y);
  if (hn::AllTrue(d, hn::Gt(x, hn::Zero(d)))) return size;
  const auto half = hn::Mul(y, Splat(d, 0.5));
  const auto signed_size =
      hn::IfThenElse(hn::Eq(hn::Floor(half), half), size, hn::CopySign(size, x));
  const auto root = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::NaN(d), size);
  return hn::IfThenElse(hn::Eq(hn::Floor(y), y), signed_size, root);
}

template <class D>
HWY_INLINE hn::Vec<D> Power(D d, hn::Vec<D> x, hn::Vec<D> y) {
  const auto is_square = hn::Eq(y, Splat(d, 2));
  if (hn::AllTrue(d, is_square)) return hn::Mul(x, x);
  const auto is_same = hn::Eq(y, Splat(d, 1));
  const auto is_cube = hn::Eq(y, Splat(d, 3));
  auto usual = hn::IfThenElse(is_same, x, hn::Mul(x, x));
  usual = hn::IfThenElse(is_cube, hn::Mul(usual, x), usual);
  auto is_usual = hn::Or(is_square, hn::Or(is_same, is_cube));
  if (hn::AllTrue(d, is_usual)) return usual;
  const auto is_root = hn::And(hn::Eq(hn::Abs(y), Splat(d, 0.5)), hn::Gt(x, hn::Zero(d)));
  if (!hn::AllFalse(d, is_root)) {
    const auto root = hn::Sqrt(x);
    const auto either = hn::IfThenElse(hn::Gt(y, hn::Zero(d)), root, hn::Div(Splat(d, 1), root));
    usual = hn::IfThenElse(is_root, either, usual);
    is_usual = hn::Or(is_usual, is_root);
    if (hn::AllTrue(d, is_usual)) return usual;
  }
  auto power = hn::NaN(d);
  if constexpr (sizeof(hn::TFromD<D>) == 4) power = InDoubles<RoughPower>(d, x, y);
  power = hn::IfThenElse(is_usual, usual, power);
  return ExactWhere(d, hn::IsNaN(power), x, y, power, exact_pow<hn::TFromD<D>>);
}

template <class T>
T exact_fmod(T x, T y) {
  return std::fmod(x, y);
}

/// As std::fmod, and as exact.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> Remainder(D d, hn::Vec<D> x, hn::Vec<D> y) {
  if constexpr (!kFusesProducts) return EachLane(d, x, y, exact_fmod<T>);
  const auto divisor = hn::Abs(y);
  // Rounding may make it one too many, never one too few.
  const auto times = hn::Floor(hn::Div(hn::Abs(x), divisor));
  auto rest = hn::NegMulAdd(times, divisor, hn::Abs(x));
  rest = hn::IfThenElse(hn::Lt(rest, hn::Zero(d)), hn::Add(rest, divisor), rest);
  // A remainder that was flushed to zero would have lost its sign.
  constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  const auto is_plain =
      hn::And(hn::Lt(times, Splat(d, 1 / kEpsilon)),
              hn::Gt(divisor, Splat(d, std::numeric_limits<T>::min() / kEpsilon)));
  return ExactWhere(d, hn::Or(hn::Not(is_plain), hn::IsNaN(rest)), x, y, hn::CopySign(rest, x),
                    exact_fmod<T>);
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
