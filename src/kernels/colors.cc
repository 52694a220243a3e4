#include "kernels/colors.h"

#include <algorithm>

#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/colors.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

/// One pixel in each lane.
template <class D>
struct Pixels {
  using V = hn::Vec<D>;

  static HWY_INLINE V all(hn::TFromD<D> value) { return hn::Set(D(), value); }
  static HWY_INLINE V larger(V a, V b) { return hn::IfThenElse(hn::Lt(a, b), b, a); }
  static HWY_INLINE V smaller(V a, V b) { return hn::IfThenElse(hn::Lt(b, a), b, a); }
  static HWY_INLINE V unit(V x) { return smaller(larger(x, all(0)), all(1)); }

  HWY_INLINE V highest() const { return larger(larger(first, second), third); }
  HWY_INLINE V lowest() const { return smaller(smaller(first, second), third); }

  /// The hue in sixths of a turn, from -1 to 5.
  HWY_INLINE V sixths(V high, V range) const {
    const auto is_red = hn::Eq(first, high);
    const auto is_green = hn::Eq(second, high);
    const V rise = hn::IfThenElse(is_red, second - third,
                                  hn::IfThenElse(is_green, third - first, first - second));
    const V base = hn::IfThenZeroElse(is_red, hn::IfThenElse(is_green, all(2), all(4)));
    return hn::IfThenElseZero(hn::Gt(range, all(0)), rise / range + base);
  }

  /// `low` plus `range` times the red, green and blue of a pure hue.
  static HWY_INLINE Pixels of_hue(V sixths, V low, V range) {
    return {low + range * unit(hn::Abs(sixths - all(3)) - all(1)),
            low + range * unit(all(2) - hn::Abs(sixths - all(2))),
            low + range * unit(all(2) - hn::Abs(sixths - all(4)))};
  }

  template <Recoloring kKind>
  HWY_INLINE Pixels recolored(V setting) const {
    if constexpr (kKind == Recoloring::kToRgb) {
      const Pixels levels = of_hue(first * all(6), all(1) - second, second);
      return {levels.first * third, levels.second * third, levels.third * third};
    }
    const V high = highest();
    const V low = lowest();
    const V range = high - low;
    const V saturation = hn::IfThenElseZero(hn::Gt(high, all(0)), range / high);
    if constexpr (kKind == Recoloring::kSaturate) {
      // Each level keeps its share of the way from the highest to the lowest.
      const V stretch =
          hn::IfThenElseZero(hn::Gt(range, all(0)), unit(saturation * setting) * high / range);
      return {high - (high - first) * stretch, high - (high - second) * stretch,
              high - (high - third) * stretch};
    }
    const V hue = sixths(high, range);
    if constexpr (kKind == Recoloring::kToHsv) {
      const V turns = hue * all(hn::TFromD<D>{1} / 6);
      return {hn::IfThenElse(hn::Lt(turns, all(0)), turns + all(1), turns), saturation, high};
    }
    // The least and greatest levels stay, even where they are negative.
    const V turned = hue + (setting - hn::Floor(setting)) * all(6);
    const V wrapped =
        hn::IfThenElse(hn::Lt(turned, all(0)), turned + all(6),
                       hn::IfThenElse(hn::Lt(turned, all(6)), turned, turned - all(6)));
    return of_hue(wrapped, low, range);
  }

  V first;
  V second;
  V third;
};

template <Recoloring kKind, class T>
HWY_NOINLINE void recolor_vectors(T setting, const T* in, std::int64_t count, T* out) {
  using D = hn::ScalableTag<T>;
  for (std::int64_t at = 0; at < 3 * count * kLanesOf<D>; at += 3 * kLanesOf<D>) {
    Pixels<D> given;
    hn::LoadInterleaved3(D(), in + at, given.first, given.second, given.third);
    const Pixels<D> made = given.template recolored<kKind>(hn::Set(D(), setting));
    hn::StoreInterleaved3(made.first, made.second, made.third, D(), out + at);
  }
}

template <class T>
void recolor_span(Recoloring kind, T setting, const T* in, std::int64_t pixels, T* out) {
  using enum Recoloring;
  constexpr std::int64_t kLanes = kLanesOf<hn::ScalableTag<T>>;
  const auto change = kind == kToHsv     ? recolor_vectors<kToHsv, T>
                      : kind == kToRgb   ? recolor_vectors<kToRgb, T>
                      : kind == kTurnHue ? recolor_vectors<kTurnHue, T>
                                         : recolor_vectors<kSaturate, T>;
  change(setting, in, pixels / kLanes, out);
  const std::int64_t done = 3 * (pixels - pixels % kLanes);
  T rest[3 * kLanes] = {};
  std::copy(in + done, in + 3 * pixels, rest);
  change(setting, rest, 1, rest);
  std::copy_n(rest, 3 * pixels - done, out + done);
}

}  // namespace

auto float_recolorer() { return &recolor_span<float>; }
auto double_recolorer() { return &recolor_span<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(float_recolorer);
HWY_EXPORT(double_recolorer);

template <class T>
void recolor(Recoloring kind, T setting, const T* in, std::int64_t pixels, T* out) {
  const auto change =
      for_type<T>(HWY_DYNAMIC_DISPATCH(float_recolorer), HWY_DYNAMIC_DISPATCH(double_recolorer))();
  parallel_for(pixels, 1.2, [&](std::int64_t first, std::int64_t last) {
    change(kind, setting, in + 3 * first, last - first, out + 3 * first);
  });
}

template void recolor(Recoloring, float, const float*, std::int64_t, float*);
template void recolor(Recoloring, double, const double*, std::int64_t, double*);

}  // namespace suiro::kernels
#endif
