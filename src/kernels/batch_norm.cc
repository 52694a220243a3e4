#include "kernels/batch_norm.h"

#include <algorithm>

#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/reduce.h"
#include "kernels/simd_targets.h"
#include "kernels/workspace.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/batch_norm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

template <class T>
void sum_rows(const Centered<T> in, const T* weights, int64_t begin, int64_t end, T* sums) {
  const hn::ScalableTag<T> d;
  for (int64_t c = 0; c < in.channels; c += kLanesOf<decltype(d)>) {
    const int64_t lanes = std::min(kLanesOf<decltype(d)>, in.channels - c);
    const auto mean = load_first(d, in.mean + c, lanes);
    auto sum = hn::Zero(d);
    auto other = hn::Zero(d);
    for (int64_t at = begin * in.channels + c; at < end * in.channels; at += in.channels) {
      const auto x = hn::Sub(load_first(d, in.x + at, lanes), mean);
      const auto next = hn::MulAdd(x, weights ? load_first(d, weights + at, lanes) : x, other);
      other = sum;
      sum = next;
    }
    store_first(hn::Add(sum, other), d, sums + c, lanes);
  }
}

template <class T>
void rescale_rows(const Centered<T> in, const Rescaling<T> by, int64_t begin, int64_t end, T* out) {
  const hn::ScalableTag<T> d;
  for (int64_t row = begin; row < end; ++row) {
    for (int64_t c = 0; c < in.channels; c += kLanesOf<decltype(d)>) {
      const int64_t lanes = std::min(kLanesOf<decltype(d)>, in.channels - c);
      const int64_t at = row * in.channels + c;
      const auto x = hn::Sub(load_first(d, in.x + at, lanes), load_first(d, in.mean + c, lanes));
      auto y =
          hn::MulAdd(x, load_first(d, by.scale + c, lanes), load_first(d, by.offset + c, lanes));
      if (by.other != nullptr) {
        y = hn::MulAdd(load_first(d, by.other + at, lanes),
                       load_first(d, by.other_scale + c, lanes), y);
      }
      store_first(y, d, out + at, lanes);
    }
  }
}

}  // namespace

auto sum_floats() { return &sum_rows<float>; }
auto sum_doubles() { return &sum_rows<double>; }
auto rescale_floats() { return &rescale_rows<float>; }
auto rescale_doubles() { return &rescale_rows<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);
HWY_EXPORT(rescale_floats);
HWY_EXPORT(rescale_doubles);

template <class T>
void sum_centered(const Centered<T>& in, const T* weights, T* sums) {
  using std::int64_t;
  constexpr int64_t kBlockRows = 64;
  const auto sum_rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(sum_floats), HWY_DYNAMIC_DISPATCH(sum_doubles))();
  const int64_t blocks = (in.rows + kBlockRows - 1) / kBlockRows;
  Workspace<T> parts(blocks * in.channels);
  parallel_for(blocks, 0.1 * static_cast<double>(kBlockRows * in.channels),
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) {
                   sum_rows(in, weights, i * kBlockRows, std::min(in.rows, (i + 1) * kBlockRows),
                            parts.data() + i * in.channels);
                 }
               });
  sum_columns(dtype_of<T>(), parts.data(), blocks, in.channels, sums);
}

template <class T>
void rescale(const Centered<T>& in, const Rescaling<T>& rescaling, T* out) {
  const auto rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(rescale_floats), HWY_DYNAMIC_DISPATCH(rescale_doubles))();
  parallel_for(in.rows, 1 + 0.15 * static_cast<double>(in.channels),
               [&](std::int64_t begin, std::int64_t end) { rows(in, rescaling, begin, end, out); });
}

template void sum_centered(const Centered<float>&, const float*, float*);
template void sum_centered(const Centered<double>&, const double*, double*);
template void rescale(const Centered<float>&, const Rescaling<float>&, float*);
template void rescale(const Centered<double>&, const Rescaling<double>&, double*);

}  // namespace suiro::kernels
#endif
