// Along each axis, filters and outputs are polynomials evaluated at 0, at pairs of opposite points
// and at infinity, and the input takes the transpose of Lagrange's interpolation through those.
// Only the point 0 reads the first input and feeds the first output alone, and likewise infinity
// for the last. So neither output reads outside its own window.
#include "kernels/winograd_transforms.h"

#include <algorithm>

#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/winograd_transforms.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;
using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;

HWY_INLINE V splat(double value) { return hn::Set(D(), static_cast<float>(value)); }

/// The three transforms along one axis.
template <int kTaps>
struct Points;

/// 0, 1, -1 and infinity.
template <>
struct Points<3> {
  HWY_INLINE static void from_inputs(const V* in, V* out) {
    out[0] = hn::Sub(in[0], in[2]);
    out[1] = hn::Add(in[2], in[1]);
    out[2] = hn::Sub(in[2], in[1]);
    out[3] = hn::Sub(in[3], in[1]);
  }

  HWY_INLINE static void from_taps(const V* in, V* out) {
    const V even = hn::Add(in[0], in[2]);
    out[0] = in[0];
    out[1] = hn::Mul(hn::Add(even, in[1]), splat(0.5));
    out[2] = hn::Mul(hn::Sub(even, in[1]), splat(0.5));
    out[3] = in[2];
  }

  HWY_INLINE static void to_outputs(const V* in, V* out) {
    out[0] = hn::Add(hn::Add(in[1], in[2]), in[0]);
    out[1] = hn::Add(hn::Sub(in[1], in[2]), in[3]);
  }
};

/// 0, +-kNear, +-kFar and infinity.
template <>
struct Points<5> {
  // Nearly reciprocal points round less than the usual 1 and 2, and their powers are still exact.
  static constexpr double kNear = 0.625;
  static constexpr double kFar = 1.5;
  static constexpr double kNear2 = kNear * kNear;
  static constexpr double kFar2 = kFar * kFar;

  /// Sets the two points +-x to `even` +- x `odd`.
  HWY_INLINE static void set_pair(double x, V even, V odd, V* pair) {
    pair[0] = hn::MulAdd(splat(x), odd, even);
    pair[1] = hn::NegMulAdd(splat(x), odd, even);
  }

  HWY_INLINE static void from_inputs(const V* in, V* out) {
    SUIRO_UNROLLED for (int end = 0; end < 2; ++end) {
      const V rest = hn::NegMulAdd(splat(kNear2 + kFar2), in[end + 2], in[end + 4]);
      out[end * 5] = hn::MulAdd(splat(kNear2 * kFar2), in[end], rest);
    }
    set_pair(kNear, hn::NegMulAdd(splat(kFar2), in[2], in[4]),
             hn::NegMulAdd(splat(kFar2), in[1], in[3]), out + 1);
    set_pair(kFar, hn::NegMulAdd(splat(kNear2), in[2], in[4]),
             hn::NegMulAdd(splat(kNear2), in[1], in[3]), out + 3);
  }

  /// The filter's polynomial at +-x, over `denominator`.
  HWY_INLINE static void evaluate(const V* taps, double x, double denominator, V* pair) {
    const V square = splat(x * x);
    set_pair(x, hn::MulAdd(hn::MulAdd(taps[4], square, taps[2]), square, taps[0]),
             hn::MulAdd(taps[3], square, taps[1]), pair);
    pair[0] = hn::Mul(pair[0], splat(1 / denominator));
    pair[1] = hn::Mul(pair[1], splat(1 / denominator));
  }

  /// The filter bears Lagrange's denominators, since it is the smallest operand.
  HWY_INLINE static void from_taps(const V* in, V* out) {
    out[0] = hn::Mul(in[0], splat(1 / (kNear2 * kFar2)));
    evaluate(in, kNear, 2 * kNear2 * (kNear2 - kFar2), out + 1);
    evaluate(in, kFar, 2 * kFar2 * (kFar2 - kNear2), out + 3);
    out[5] = in[4];
  }

  HWY_INLINE static void to_outputs(const V* in, V* out) {
    out[0] = hn::Add(hn::Add(hn::Add(in[1], in[2]), hn::Add(in[3], in[4])), in[0]);
    const V far = hn::Mul(splat(kFar), hn::Sub(in[3], in[4]));
    out[1] = hn::Add(hn::MulAdd(splat(kNear), hn::Sub(in[1], in[2]), far), in[5]);
  }
};

HWY_INLINE bool contains(Interval interval, int i) {
  return i >= interval.begin && i < interval.end;
}

/// Takes a square of the filter's taps, or else of inputs. Returns as from_filter does.
template <int kTaps, bool kIsFilter>
HWY_INLINE bool to_planes(const Square& square, const float* pixels, float* planes,
                          int64_t plane_step) {
  constexpr int kSide = kTaps + 1;
  constexpr int kSize = kIsFilter ? kTaps : kSide;
  const auto to_points = [](const V* in, V* out) HWY_ATTR {
    kIsFilter ? Points<kTaps>::from_taps(in, out) : Points<kTaps>::from_inputs(in, out);
  };
  const Square s = square;
  for (int64_t c = 0; c < s.channels; c += kLanesOf<D>) {
    const int64_t lanes = std::min(kLanesOf<D>, s.channels - c);
    auto any_is_zero = hn::FirstN(D(), 0);
    auto all_are_zero = hn::Not(any_is_zero);
    V rows[kSize][kSide];
    for (int y = 0; y < kSize; ++y) {
      const Interval columns = contains(s.rows, y) ? s.columns : Interval();
      const int64_t first = s.first + y * s.row_step + c;
      V in[kSize];
      SUIRO_UNROLLED for (int x = 0; x < kSize; ++x) {
        in[x] = contains(columns, x) ? load_first(D(), pixels + (first + x * s.pixel_step), lanes)
                                     : hn::Zero(D());
        if constexpr (kIsFilter) {
          const auto is_zero = hn::Eq(in[x], hn::Zero(D()));
          any_is_zero = hn::Or(any_is_zero, is_zero);
          all_are_zero = hn::And(all_are_zero, is_zero);
        }
      }
      to_points(in, rows[y]);
    }
    if (kIsFilter && !hn::AllFalse(D(), hn::AndNot(all_are_zero, any_is_zero))) return false;
    float* plane = planes + c;
    for (int x = 0; x < kSide; ++x) {
      V in[kSize];
      V out[kSide];
      SUIRO_UNROLLED for (int y = 0; y < kSize; ++y) in[y] = rows[y][x];
      to_points(in, out);
      SUIRO_UNROLLED for (int y = 0; y < kSide; ++y, plane += plane_step)
          store_first(out[y], D(), plane, lanes);
    }
  }
  return true;
}

template <int kTaps>
void from_input(const Square& square, const float* pixels, float* planes, int64_t plane_step) {
  to_planes<kTaps, false>(square, pixels, planes, plane_step);
}

template <int kTaps>
bool from_filter(const Square& square, const float* taps, float* planes, int64_t plane_step) {
  return to_planes<kTaps, true>(square, taps, planes, plane_step);
}

template <int kTaps>
bool to_output(const Square& square, const float* planes, int64_t plane_step,
               const Epilogue<float>& epilogue, float* pixels) {
  constexpr int kSide = kTaps + 1;
  const Square s = square;
  const Epilogue<float> last = epilogue;
  V faults = hn::Zero(D());
  for (int64_t c = 0; c < s.channels; c += kLanesOf<D>) {
    const int64_t lanes = std::min(kLanesOf<D>, s.channels - c);
    V columns[kSide][kWinogradTile];
    const float* plane = planes + c;
    SUIRO_UNROLLED for (auto& column : columns) {
      V in[kSide];
      SUIRO_UNROLLED for (int y = 0; y < kSide; ++y, plane += plane_step) in[y] =
          load_first(D(), plane, lanes);
      Points<kTaps>::to_outputs(in, column);
    }
    const V bias = last.bias != nullptr ? load_first(D(), last.bias + c, lanes) : hn::Zero(D());
    SUIRO_UNROLLED for (int y = 0; y < kWinogradTile; ++y) {
      if (y >= s.rows.end) break;
      V in[kSide];
      V out[kWinogradTile];
      SUIRO_UNROLLED for (int x = 0; x < kSide; ++x) in[x] = columns[x][y];
      Points<kTaps>::to_outputs(in, out);
      float* row = pixels + s.first + y * s.row_step + c;
      SUIRO_UNROLLED for (int x = 0; x < kWinogradTile; ++x) {
        if (x >= s.columns.end) break;
        const V zero_or_nan = hn::Sub(out[x], out[x]);
        faults = hn::Or(faults, zero_or_nan);
        const V sum = hn::Add(hn::Add(out[x], zero_or_nan), bias);
        store_first(normalize_and_activate(D(), sum, last, c, lanes), D(), row + x * s.pixel_step,
                    lanes);
      }
    }
  }
  return hn::AllTrue(D(), hn::IsFinite(faults));
}

constexpr WinogradTransforms kTransforms[] = {{from_input<3>, from_filter<3>, to_output<3>},
                                              {from_input<5>, from_filter<5>, to_output<5>}};

}  // namespace

const WinogradTransforms* find_transforms(int64_t taps) { return &kTransforms[taps == 3 ? 0 : 1]; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_transforms);

const WinogradTransforms& winograd_transforms(std::int64_t taps) {
  return *HWY_DYNAMIC_DISPATCH(find_transforms)(taps);
}

}  // namespace suiro::kernels
#endif
