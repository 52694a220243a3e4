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

void interpolate(const Resize& p, const float* image, int64_t y, float* out) {
  using D = hn::ScalableTag<float>;
  const int64_t channels = p.channels;
  const auto rows = p.rows.of(y);
  const float* upper = image + rows[0].source * p.columns.old_size * channels;
  const float* lower = image + rows[1].source * p.columns.old_size * channels;
  const auto down = hn::Set(D(), rows[1].weight);
  for (int64_t x = 0; x < p.columns.new_size; ++x, out += channels) {
    const auto columns = p.columns.of(x);
    const int64_t left = columns[0].source * channels;
    const int64_t right = columns[1].source * channels;
    const auto across = hn::Set(D(), columns[1].weight);
    for (int64_t c = 0; c < channels; c += kLanesOf<D>) {
      const int64_t lanes = std::min(kLanesOf<D>, channels - c);
      auto top = load_first(D(), upper + left + c, lanes);
      auto bottom = load_first(D(), lower + left + c, lanes);
      top += (load_first(D(), upper + right + c, lanes) - top) * across;
      bottom += (load_first(D(), lower + right + c, lanes) - bottom) * across;
      store_first(top + (bottom - top) * down, D(), out + c, lanes);
    }
  }
}

template <class T>
void sum_taps(const Resize& p, const T* image, int64_t y, T* out) {
  using D = hn::ScalableTag<T>;
  const int64_t channels = p.channels;
  const int64_t line = p.columns.old_size * channels;
  const auto rows = p.rows.of(y);
  for (int64_t x = 0; x < p.columns.new_size; ++x, out += channels) {
    const auto columns = p.columns.of(x);
    for (int64_t c = 0; c < channels; c += kLanesOf<D>) {
      const int64_t lanes = std::min(kLanesOf<D>, channels - c);
      auto sum = hn::Zero(D());
      for (const Taps::Tap& row : rows) {
        for (const Taps::Tap& column : columns) {
          const T* pixel = image + row.source * line + column.source * channels;
          sum += hn::Set(D(), row.weight * column.weight) * load_first(D(), pixel + c, lanes);
        }
      }
      store_first(sum, D(), out + c, lanes);
    }
  }
}

}  // namespace

auto interpolator() { return &interpolate; }
auto float_summer() { return &sum_taps<float>; }
auto double_summer() { return &sum_taps<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(interpolator);
HWY_EXPORT(float_summer);
HWY_EXPORT(double_summer);

void bilinear_row(const Resize& problem, const float* image, std::int64_t y, float* out) {
  const auto interpolate = HWY_DYNAMIC_DISPATCH(interpolator)();
  interpolate(problem, image, y, out);
}

template <class T>
void weighted_row(const Resize& problem, const T* image, std::int64_t y, T* out) {
  const auto sum_taps =
      for_type<T>(HWY_DYNAMIC_DISPATCH(float_summer), HWY_DYNAMIC_DISPATCH(double_summer))();
  sum_taps(problem, image, y, out);
}

template void weighted_row(const Resize&, const float*, std::int64_t, float*);
template void weighted_row(const Resize&, const double*, std::int64_t, double*);

}  // namespace suiro::kernels
#endif
