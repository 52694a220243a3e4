// The elementwise functions on float and double vectors, for span kernels and fused programs.
#if defined(SUIRO_KERNELS_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_ELEMENTWISE_INL_H
#undef SUIRO_KERNELS_ELEMENTWISE_INL_H
#else
#define SUIRO_KERNELS_ELEMENTWISE_INL_H
#endif

#include "kernels/elementwise.h"
#include "kernels/incomplete_functions.h"

#include "kernels/special_math-inl.h"
#include "kernels/trigonometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {

inline constexpr double kSeluScale = 1.0507009873554804934;
inline constexpr double kSeluScaleAlpha = 1.7580993408473768599;

/// f(x, y) as a vector, or as a mask if gives_bool(f); void if there is no vector code for `f`. A
/// unary function ignores `y`.
template <Elementwise f, class D>
HWY_INLINE auto Apply(D d, hn::Vec<D> x, [[maybe_unused]] hn::Vec<D> y) {
  using enum Elementwise;
  using hn::Add, hn::Sub, hn::Mul, hn::Div, hn::Eq, hn::Lt, hn::Gt, hn::IfThenElse,
      hn::IfThenElseZero, hn::IfThenZeroElse;
  [[maybe_unused]] const auto zero = hn::Zero(d);
  [[maybe_unused]] const auto one = Splat(d, 1);

  // clang-format off
  if constexpr (f == kAdd) return Add(x, y);
  if constexpr (f == kSub) return Sub(x, y);
  if constexpr (f == kMul) return Mul(x, y);
  if constexpr (f == kDiv) return Div(x, y);
  if constexpr (f == kFloorDiv) return hn::Floor(Div(x, y));
  if constexpr (f == kMod) return Remainder(d, x, y);
  if constexpr (f == kFloorMod) {
    const auto r = Remainder(d, x, y);
    const auto floors_lower = hn::AndNot(Eq(r, zero), hn::Xor(Lt(r, zero), Lt(y, zero)));
    return IfThenElse(floors_lower, Add(r, y), r);
  }
  if constexpr (f == kAtan2) return Atan2(d, x, y);
  if constexpr (f == kPolygamma) return InDoubles<Polygamma<sizeof(hn::TFromD<D>) == 8>>(d, x, y);
  if constexpr (f == kZeta) return InDoubles<Zeta<sizeof(hn::TFromD<D>) == 8>>(d, x, y);
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    using Which = IncompleteGamma;
    if constexpr (f == kIgamma) return InDoubles<RoughIncompleteGamma<Which::kLower, igamma>>(d, x, y);
    if constexpr (f == kIgammac) return InDoubles<RoughIncompleteGamma<Which::kUpper, igammac>>(d, x, y);
    if constexpr (f == kIgammaGradA) return InDoubles<RoughIncompleteGamma<Which::kLowerByA, igamma_by_a>>(d, x, y);
    if constexpr (f == kRandomGammaGrad) return InDoubles<RoughIncompleteGamma<Which::kDrawByA, gamma_draw_by_alpha>>(d, x, y);
  }
  if constexpr (f == kDivNoNan) return IfThenZeroElse(Eq(y, zero), Div(x, y));
  if constexpr (f == kMulNoNan) return IfThenZeroElse(Eq(y, zero), Mul(x, y));
  if constexpr (f == kPow) return Power(d, x, y);
  if constexpr (f == kMaximum) return MaxOrNaN(x, y);
  if constexpr (f == kMinimum) return MinOrNaN(x, y);
  if constexpr (f == kSquaredDifference) return Mul(Sub(x, y), Sub(x, y));
  if constexpr (f == kXlogy) return IfThenZeroElse(Eq(x, zero), Mul(x, Log(d, y)));
  if constexpr (f == kXdivy) return IfThenZeroElse(Eq(x, zero), Div(x, y));
  if constexpr (f == kLeakyRelu) return IfThenElse(Gt(x, zero), x, Mul(x, y));
  if constexpr (f == kLeakyReluSlope) return IfThenElse(Gt(x, zero), one, y);

  // Here x is the forward result and y the gradient.
  if constexpr (f == kSigmoidGrad) return Mul(Mul(y, x), Sub(one, x));
  if constexpr (f == kTanhGrad) return Mul(y, Sub(one, Mul(x, x)));
  // These three have poles, at which a gradient of zero stays zero.
  if constexpr (f == kSqrtGrad) return IfThenZeroElse(Eq(y, zero), Div(Mul(Splat(d, 0.5), y), x));
  if constexpr (f == kRsqrtGrad) {
    return IfThenZeroElse(Eq(y, zero), Mul(Mul(Splat(d, -0.5), Mul(y, x)), Mul(x, x)));
  }
  if constexpr (f == kReciprocalGrad) return IfThenZeroElse(Eq(y, zero), Mul(hn::Neg(y), Mul(x, x)));

  // Here x is the gradient, and y the forward operand or, for Elu and Selu, result.
  if constexpr (f == kReluGrad) return IfThenElseZero(Gt(y, zero), x);
  if constexpr (f == kRelu6Grad) return IfThenElseZero(hn::And(Gt(y, zero), Lt(y, Splat(d, 6))), x);
  if constexpr (f == kEluGrad) return IfThenElse(Lt(y, zero), Mul(Add(y, one), x), x);
  if constexpr (f == kSeluGrad) {
    return Mul(x, IfThenElse(Lt(y, zero), Add(y, Splat(d, kSeluScaleAlpha)), Splat(d, kSeluScale)));
  }
  if constexpr (f == kSoftplusGrad) return Div(x, Add(one, Exp(d, hn::Neg(y))));
  if constexpr (f == kSoftsignGrad) return Div(x, Mul(Add(one, hn::Abs(y)), Add(one, hn::Abs(y))));

  if constexpr (f == kEqual) return Eq(x, y);
  if constexpr (f == kNotEqual) return hn::Not(Eq(x, y));
  if constexpr (f == kLess) return Lt(x, y);
  if constexpr (f == kLessEqual) return hn::Le(x, y);
  if constexpr (f == kGreater) return Gt(x, y);
  if constexpr (f == kGreaterEqual) return hn::Ge(x, y);
  if constexpr (f == kIsNan) return hn::IsNaN(x);
  if constexpr (f == kIsInf) return hn::IsInf(x);
  if constexpr (f == kIsFinite) return hn::IsFinite(x);

  if constexpr (f == kNeg) return hn::Neg(x);
  if constexpr (f == kAbs) return hn::AndNot(hn::SignBit(d), x);
  if constexpr (f == kSign) {
    return IfThenElse(Gt(hn::Abs(x), zero), hn::CopySign(one, x), IfThenElseZero(hn::IsNaN(x), x));
  }
  if constexpr (f == kSquare) return Mul(x, x);
  if constexpr (f == kSqrt) return hn::Sqrt(x);
  if constexpr (f == kRsqrt) return Div(one, hn::Sqrt(x));
  if constexpr (f == kReciprocal) return Div(one, x);
  if constexpr (f == kExp) return Exp(d, x);
  if constexpr (f == kExpm1) return Expm1(d, x);
  if constexpr (f == kLog) return Log(d, x);
  if constexpr (f == kLog1p) return Log1p(d, x);
  if constexpr (f == kSin) return Sin(d, x);
  if constexpr (f == kCos) return Cos(d, x);
  if constexpr (f == kTanh) return Tanh(d, x);
  if constexpr (f == kTan) return Tan(d, x);
  if constexpr (f == kAsin) return Asin(d, x);
  if constexpr (f == kAcos) return Acos(d, x);
  if constexpr (f == kAtan) return Atan(d, x);
  if constexpr (f == kSinh) return InDoubles<Sinh>(d, x, x);
  if constexpr (f == kCosh) return InDoubles<Cosh>(d, x, x);
  if constexpr (f == kAsinh) return InDoubles<Asinh>(d, x, x);
  if constexpr (f == kAcosh) return InDoubles<Acosh>(d, x, x);
  if constexpr (f == kAtanh) return Atanh(d, x);
  if constexpr (f == kErf) return Erf(d, x);
  if constexpr (f == kErfc) return Erfc(d, x);
  if constexpr (f == kLgamma) return InDoubles<LogGamma>(d, x, x);
  if constexpr (f == kDigamma) return InDoubles<Digamma>(d, x, x);
  if constexpr (f == kBesselI0e) return ScaledBessel<0>(d, x);
  if constexpr (f == kBesselI1e) return ScaledBessel<1>(d, x);

  if constexpr (f == kFloor) return hn::Floor(x);
  if constexpr (f == kCeil) return hn::Ceil(x);
  if constexpr (f == kRint) return hn::Round(x);
  if constexpr (f == kSigmoid) return Sigmoid(d, x);
  if constexpr (f == kRelu) return IfThenZeroElse(hn::Le(x, zero), x);
  if constexpr (f == kRelu6) {
    return IfThenZeroElse(hn::Le(x, zero), IfThenElse(Gt(x, Splat(d, 6)), Splat(d, 6), x));
  }
  if constexpr (f == kElu) return IfThenElse(Lt(x, zero), Expm1(d, x), x);
  if constexpr (f == kSelu) {
    return IfThenElse(Lt(x, zero), Mul(Splat(d, kSeluScaleAlpha), Expm1(d, x)),
                      Mul(Splat(d, kSeluScale), x));
  }
  if constexpr (f == kSoftplus) {
    return Add(IfThenElseZero(Gt(x, zero), x), Log1p(d, Exp(d, hn::Neg(hn::Abs(x)))));
  }
  if constexpr (f == kSoftsign) return Div(x, Add(one, hn::Abs(x)));
  // clang-format on
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
