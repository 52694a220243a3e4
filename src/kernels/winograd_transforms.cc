// Along each axis, filters and outputs are polynomials evaluated at 0, +-kNear, +-kFar and
// infinity, and the input takes the transpose of Lagrange's interpolation through those points.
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

constexpr int kSide = kWinogradSide;
// Nearly reciprocal points round less than the usual 1 and 2, and their powers are still exact.
constexpr double kNear = 0.625;
constexpr double kFar = 1.5;
constexpr double kNear2 = kNear * kNear;
constexpr double kFar2 = kFar * kFar;

/// Lagrange's denominators, which the filter bears since it is the smallest operand.
constexpr double kWeights[kSide] = {1 / (kNear2 * kFar2),
                                    1 / (2 * kNear2 * (kNear2 - kFar2)),
                                    1 / (2 * kNear2 * (kNear2 - kFar2)),
                                    1 / (2 * kFar2 * (kFar2 - kNear2)),
                                    1 / (2 * kFar2 * (kFar2 - kNear2)),
                                    1};

HWY_INLINE V splat(double value) { return hn::Set(D(), static_cast<float>(value)); }

/// Sets the two points +-x to `even` +- x `odd`.
HWY_INLINE void set_pair(double x, V even, V odd, V* pair) {
  pair[0] = hn::MulAdd(splat(x), odd, even);
  pair[1] = hn::NegMulAdd(splat(x), odd, even);
}

struct Numerators {
  static constexpr int kSize = kSide;

  HWY_INLINE static void to_points(const V* in, V* out) {
    SUIRO_UNROLLED for (int end = 0; end < 2; ++end) {
      const V rest = hn::NegMulAdd(splat(kNear2 + kFar2), in[end + 2], in[end + 4]);
      out[end * (kSide - 1)] = hn::MulAdd(splat(kNear2 * kFar2), in[end], rest);
    }
    set_pair(kNear, hn::NegMulAdd(splat(kFar2), in[2], in[4]),
             hn::NegMulAdd(splat(kFar2), in[1], in[3]), out + 1);
    set_pair(kFar, hn::NegMulAdd(splat(kNear2), in[2], in[4]),
             hn::NegMulAdd(splat(kNear2), in[1], in[3]), out + 3);
  }
};

template <int kTerms, bool kWeighted>
struct Polynomial {
  static constexpr int kSize = kTerms;

  HWY_INLINE static V weighted(V v, int point) {
    return kWeighted ? hn::Mul(v, splat(kWeights[point])) : v;
  }

  /// Every other term from `first` on, as a polynomial in `square`.
  HWY_INLINE static V alternate_terms(const V* terms, int first, double square) {
    const int last = kTerms - 1 - (kTerms - 1 - first) % 2;
    V sum = terms[last];
    SUIRO_UNROLLED for (int i = last - 2; i >= 0; i -= 2) sum =
        hn::MulAdd(sum, splat(square), terms[i]);
    return sum;
  }

  HWY_INLINE static void to_points(const V* in, V* out) {
    out[0] = in[0];
    set_pair(kNear, alternate_terms(in, 0, kNear2), alternate_terms(in, 1, kNear2), out + 1);
    set_pair(kFar, alternate_terms(in, 0, kFar2), alternate_terms(in, 1, kFar2), out + 3);
    out[kSide - 1] = in[kTerms - 1];
    SUIRO_UNROLLED for (int i = 0; i < kSide; ++i) out[i] = weighted(out[i], i);
  }

  /// The transpose of to_points().
  HWY_INLINE static void from_points(const V* in, V* out) {
    const V near[2] = {weighted(hn::Add(in[1], in[2]), 1), weighted(hn::Sub(in[1], in[2]), 1)};
    const V far[2] = {weighted(hn::Add(in[3], in[4]), 3), weighted(hn::Sub(in[3], in[4]), 3)};
    out[0] = hn::Add(hn::Add(near[0], far[0]), weighted(in[0], 0));
    double near_power = kNear;
    double far_power = kFar;
    SUIRO_UNROLLED for (int i = 1; i < kTerms; ++i, near_power *= kNear, far_power *= kFar) {
      out[i] = hn::MulAdd(splat(near_power), near[i % 2], hn::Mul(splat(far_power), far[i % 2]));
    }
    out[kTerms - 1] = hn::Add(out[kTerms - 1], in[kSide - 1]);
  }
};

HWY_INLINE bool contains(Interval interval, int i) {
  return i >= interval.begin && i < interval.end;
}

template <class Transform>
void to_planes(const Square& square, const float* pixels, float* planes, int64_t plane_step) {
  constexpr int kSize = Transform::kSize;
  const Square s = square;
  for (int64_t c = 0; c < s.channels; c += kLanesOf<D>) {
    const int64_t lanes = std::min(kLanesOf<D>, s.channels - c);
    V rows[kSize][kSide];
    for (int y = 0; y < kSize; ++y) {
      const Interval columns = contains(s.rows, y) ? s.columns : Interval();
      const int64_t first = s.first + y * s.row_step + c;
      V in[kSize];
      SUIRO_UNROLLED for (int x = 0; x < kSize; ++x) {
        in[x] = contains(columns, x) ? load_first(D(), pixels + (first + x * s.pixel_step), lanes)
                                     : hn::Zero(D());
      }
      Transform::to_points(in, rows[y]);
    }
    float* plane = planes + c;
    for (int x = 0; x < kSide; ++x) {
      V in[kSize];
      V out[kSide];
      SUIRO_UNROLLED for (int y = 0; y < kSize; ++y) in[y] = rows[y][x];
      Transform::to_points(in, out);
      SUIRO_UNROLLED for (int y = 0; y < kSide; ++y, plane += plane_step)
          store_first(out[y], D(), plane, lanes);
    }
  }
}

template <class Transform>
bool from_planes(const Square& square, const float* planes, int64_t plane_step,
                 const Epilogue<float>& epilogue, float* pixels) {
  constexpr int kSize = Transform::kSize;
  const Square s = square;
  const Epilogue<float> last = epilogue;
  V total = hn::Zero(D());
  for (int64_t c = 0; c < s.channels; c += kLanesOf<D>) {
    const int64_t lanes = std::min(kLanesOf<D>, s.channels - c);
    V columns[kSide][kSize];
    const float* plane = planes + c;
    for (auto& column : columns) {
      V in[kSide];
      SUIRO_UNROLLED for (int y = 0; y < kSide; ++y, plane += plane_step) in[y] =
          load_first(D(), plane, lanes);
      Transform::from_points(in, column);
    }
    const V bias = last.bias != nullptr ? load_first(D(), last.bias + c, lanes) : hn::Zero(D());
    for (int64_t y = 0; y < s.rows.end; ++y) {
      V in[kSide];
      V out[kSize];
      SUIRO_UNROLLED for (int x = 0; x < kSide; ++x) in[x] = columns[x][y];
      Transform::from_points(in, out);
      float* row = pixels + s.first + y * s.row_step + c;
      SUIRO_UNROLLED for (int x = 0; x < kSize; ++x) {
        if (x >= s.columns.end) break;
        total = hn::Add(total, out[x]);
        store_first(normalize_and_activate(D(), hn::Add(out[x], bias), last, c, lanes), D(),
                    row + x * s.pixel_step, lanes);
      }
    }
  }
  return hn::AllTrue(D(), hn::IsFinite(total));
}

template <int kTaps>
constexpr WinogradTransforms transforms_for() {
  using Filter = Polynomial<kTaps, true>;
  using Output = Polynomial<kSide + 1 - kTaps, false>;
  return {to_planes<Numerators>, to_planes<Filter>, to_planes<Output>, from_planes<Filter>,
          from_planes<Output>};
}

constexpr WinogradTransforms kTransforms[] = {transforms_for<3>(), transforms_for<5>()};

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
