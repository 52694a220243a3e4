#include "kernels/resize_rows.h"

#include <algorithm>

#include "kernels/for_type.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/resize_rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

// A pixel's last vector is loaded and stored whole where the row has room: the next pixel
// overwrites the excess.
using Narrow = hn::CappedTag<float, 4>;
using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;

template <class D>
int64_t whole_vectors(int64_t count) {
  return (count + kLanesOf<D> - 1) / kLanesOf<D> * kLanesOf<D>;
}

template <class D>
HWY_INLINE hn::Vec<D> load_levels(D d, const float* from) {
  return hn::LoadU(d, from);
}
template <class D>
HWY_INLINE hn::Vec<D> load_levels(D d, const std::uint8_t* from) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, D>(), from);
  return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), bytes));
}

template <class V>
HWY_INLINE V between(V a, V b, V fraction) {
  return a + (b - a) * fraction;
}

template <class D, class In>
HWY_INLINE void interpolate_pixel(D d, const In* upper, const In* lower, const Between& x,
                                  float down, int64_t channels, float* out) {
  const auto across = hn::Set(d, x.fraction);
  for (int64_t c = 0; c < channels; c += kLanesOf<D>) {
    const auto top =
        between(load_levels(d, upper + x.low + c), load_levels(d, upper + x.high + c), across);
    const auto bottom =
        between(load_levels(d, lower + x.low + c), load_levels(d, lower + x.high + c), across);
    hn::StoreU(between(top, bottom, hn::Set(d, down)), d, out + c);
  }
}

/// `kChannels` is how many to compute, if that is not the row's.
template <class D, int64_t kChannels, class In>
void interpolate_as(const BilinearRow& row, const In* image, Between y, float* out) {
  const In* upper = image + y.low;
  const In* lower = image + y.high;
  const int64_t channels = row.channels;
  const int64_t span = kChannels > 0 ? kChannels : whole_vectors<D>(channels);
  const int64_t last_whole = row.line - span;
  int64_t room = std::ssize(row.columns) * channels;
  for (const Between& x : row.columns) {
    if (x.high <= last_whole && room >= span) [[likely]] {
      interpolate_pixel(D(), upper, lower, x, y.fraction, span, out);
    } else {
      const int64_t whole = channels / kLanesOf<D> * kLanesOf<D>;
      interpolate_pixel(D(), upper, lower, x, y.fraction, whole, out);
      interpolate_pixel(Single(), upper + whole, lower + whole, x, y.fraction, channels - whole,
                        out + whole);
    }
    out += channels;
    room -= channels;
  }
}

template <class In>
void interpolate_from(const BilinearRow& row, const In* image, Between y, float* out) {
  if (row.channels == 1) return interpolate_as<Single, 1>(row, image, y, out);
  if (row.channels <= 4) return interpolate_as<Narrow, 4>(row, image, y, out);
  interpolate_as<Wide, 0>(row, image, y, out);
}

void interpolate(const BilinearRow& row, const void* image, bool has_bytes, Between y, float* out) {
  if (has_bytes) return interpolate_from(row, static_cast<const std::uint8_t*>(image), y, out);
  interpolate_from(row, static_cast<const float*>(image), y, out);
}

template <bool kToFirst, class D>
HWY_INLINE void spread_levels(D d, const float* grads, float share, const Between& x,
                              float* old_row) {
  float* const low = old_row + x.low;
  float* const high = old_row + x.high;
  const float fraction = x.fraction;
  if (kToFirst) return hn::StoreU(hn::LoadU(d, low) + hn::LoadU(d, grads), d, low);
  const auto grad = hn::LoadU(d, grads) * hn::Set(d, share);
  hn::StoreU(hn::LoadU(d, low) + grad * hn::Set(d, 1 - fraction), d, low);
  hn::StoreU(hn::LoadU(d, high) + grad * hn::Set(d, fraction), d, high);
}

template <bool kToFirst>
void spread(const BilinearRow& row, const float* grads, float share, float* old_row) {
  const int64_t channels = row.channels;
  for (const Between& x : row.columns) {
    if (channels == 3) {
      spread_levels<kToFirst>(Single(), grads, share, x, old_row);
      spread_levels<kToFirst>(Single(), grads + 1, share, x, old_row + 1);
      spread_levels<kToFirst>(Single(), grads + 2, share, x, old_row + 2);
    } else {
      int64_t c = 0;
      for (; c + kLanesOf<Wide> <= channels; c += kLanesOf<Wide>) {
        spread_levels<kToFirst>(Wide(), grads + c, share, x, old_row + c);
      }
      for (; c < channels; ++c) spread_levels<kToFirst>(Single(), grads + c, share, x, old_row + c);
    }
    grads += channels;
  }
}

Slopes sum_slopes(const BilinearRow& row, const float* image, Between y, const float* grads,
                  const float* weights) {
  const Wide d;
  auto down = hn::Zero(d);
  auto across = hn::Zero(d);
  auto weighted = hn::Zero(d);
  for (const Between& x : row.columns) {
    auto own = hn::Zero(d);
    for (int64_t c = 0; c < row.channels; c += kLanesOf<Wide>) {
      const int64_t lanes = std::min(kLanesOf<Wide>, row.channels - c);
      const auto top_left = load_first(d, image + y.low + x.low + c, lanes);
      const auto top_right = load_first(d, image + y.low + x.high + c, lanes);
      const auto bottom_left = load_first(d, image + y.high + x.low + c, lanes);
      const auto bottom_right = load_first(d, image + y.high + x.high + c, lanes);
      const auto grad = load_first(d, grads + c, lanes);
      down +=
          grad * between(bottom_left - top_left, bottom_right - top_right, hn::Set(d, x.fraction));
      own +=
          grad * between(top_right - top_left, bottom_right - bottom_left, hn::Set(d, y.fraction));
    }
    across += own;
    weighted += own * hn::Set(d, *weights++);
    grads += row.channels;
  }
  return {hn::GetLane(hn::SumOfLanes(d, down)), hn::GetLane(hn::SumOfLanes(d, across)),
          hn::GetLane(hn::SumOfLanes(d, weighted))};
}

template <class T>
void sum_rows(std::span<const Taps::Tap> rows, const T* image, int64_t line, T* out) {
  using D = hn::ScalableTag<T>;
  constexpr int64_t kLanes = kLanesOf<D>;
  int64_t at = 0;
  for (; at + 4 * kLanes <= line; at += 4 * kLanes) {
    hn::Vec<D> sums[] = {hn::Zero(D()), hn::Zero(D()), hn::Zero(D()), hn::Zero(D())};
    for (const Taps::Tap& row : rows) {
      const T* from = image + row.source * line + at;
      SUIRO_UNROLLED
      for (int i = 0; i < 4; ++i) {
        sums[i] = hn::MulAdd(hn::Set(D(), row.weight), hn::LoadU(D(), from + i * kLanes), sums[i]);
      }
    }
    SUIRO_UNROLLED
    for (int i = 0; i < 4; ++i) hn::StoreU(sums[i], D(), out + at + i * kLanes);
  }
  for (; at < line; at += kLanes) {
    auto sum = hn::Zero(D());
    for (const Taps::Tap& row : rows) {
      const auto levels =
          load_first(D(), image + row.source * line + at, std::min(kLanes, line - at));
      sum = hn::MulAdd(hn::Set(D(), row.weight), levels, sum);
    }
    hn::StoreU(sum, D(), out + at);
  }
}

/// `kTaps` is how many each pixel has, or 0 if that varies.
template <class D, int kTaps, class T>
void sum_narrow_columns(const Taps& columns, const T* row, int64_t channels, T* out) {
  const Taps::Tap* tap = columns.taps.data();
  int64_t room = columns.new_size * channels;
  for (int64_t x = 0; room > 0; ++x, out += channels, room -= channels) {
    const int64_t count = kTaps > 0 ? kTaps : columns.starts[x + 1] - columns.starts[x];
    auto sum = hn::Zero(D());
    SUIRO_UNROLLED
    for (int64_t i = 0; i < kTaps; ++i) {
      sum = hn::MulAdd(hn::Set(D(), tap[i].weight), hn::LoadU(D(), row + tap[i].source * channels),
                       sum);
    }
    for (int64_t i = kTaps; i < count; ++i) {
      sum = hn::MulAdd(hn::Set(D(), tap[i].weight), hn::LoadU(D(), row + tap[i].source * channels),
                       sum);
    }
    tap += count;
    store_first(sum, D(), out, std::min(room, kLanesOf<D>));
  }
}

template <class T>
void sum_wide_columns(const Taps& columns, const T* row, int64_t channels, T* out) {
  using D = hn::ScalableTag<T>;
  for (int64_t x = 0; x < columns.new_size; ++x, out += channels) {
    const auto taps = columns.of(x);
    for (int64_t c = 0; c < channels; c += kLanesOf<D>) {
      auto sum = hn::Zero(D());
      for (const Taps::Tap& tap : taps) {
        const auto levels = hn::LoadU(D(), row + tap.source * channels + c);
        sum = hn::MulAdd(hn::Set(D(), tap.weight), levels, sum);
      }
      store_first(sum, D(), out + c, std::min(kLanesOf<D>, channels - c));
    }
  }
}

template <class T>
void sum_taps(const Resize& p, const T* image, int64_t y, T* space, T* out) {
  using D = hn::CappedTag<T, 4>;
  const auto rows = p.rows.of(y);
  if (rows.empty()) return void(std::fill_n(out, p.columns.new_size * p.channels, 0));
  sum_rows(rows, image, p.columns.old_size * p.channels, space);
  if (p.channels > kLanesOf<D>) return sum_wide_columns(p.columns, space, p.channels, out);
  if (p.columns.common_count == 4)
    return sum_narrow_columns<D, 4>(p.columns, space, p.channels, out);
  sum_narrow_columns<D, 0>(p.columns, space, p.channels, out);
}

}  // namespace

auto interpolator() { return &interpolate; }
auto spreader(bool to_first) { return to_first ? &spread<true> : &spread<false>; }
auto slope_summer() { return &sum_slopes; }
auto float_summer() { return &sum_taps<float>; }
auto double_summer() { return &sum_taps<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(interpolator);
HWY_EXPORT(spreader);
HWY_EXPORT(slope_summer);
HWY_EXPORT(float_summer);
HWY_EXPORT(double_summer);

void bilinear_row(const BilinearRow& row, const void* image, bool has_bytes, Between rows,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(interpolator)()(row, image, has_bytes, rows, out);
}

void spread_row(const BilinearRow& row, const float* grads, float share, float* old_row) {
  HWY_DYNAMIC_DISPATCH(spreader)(false)(row, grads, share, old_row);
}

void add_to_pixels(const BilinearRow& row, const float* grads, float* old_row) {
  HWY_DYNAMIC_DISPATCH(spreader)(true)(row, grads, 1, old_row);
}

Slopes slopes_of_row(const BilinearRow& row, const float* image, Between rows, const float* grads,
                     const float* weights) {
  return HWY_DYNAMIC_DISPATCH(slope_summer)()(row, image, rows, grads, weights);
}

template <class T>
void weighted_row(const Resize& problem, const T* image, std::int64_t y, T* space, T* out) {
  const auto sum_taps =
      for_type<T>(HWY_DYNAMIC_DISPATCH(float_summer), HWY_DYNAMIC_DISPATCH(double_summer))();
  sum_taps(problem, image, y, space, out);
}

template void weighted_row(const Resize&, const float*, std::int64_t, float*, float*);
template void weighted_row(const Resize&, const double*, std::int64_t, double*, double*);

}  // namespace suiro::kernels
#endif
