#include "kernels/batch_norm.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/read_ahead.h"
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

/// Smaller matrices are still in a cache from the step or the pass before.
template <class T>
bool outgrows_caches(const Centered<T>& in) {
  return in.rows * in.channels * sizeof(T) >= std::size_t{4} << 20;
}

template <class T>
void sum_rows(const Centered<T> in, const T* weights, int64_t begin, int64_t end, T* sums) {
  const hn::ScalableTag<T> d;
  // Weights come with a gradient, long after x was made.
  const bool is_cold = weights != nullptr || outgrows_caches(in);
  int64_t ahead = end * in.channels;
  for (int64_t c = 0; c < in.channels; c += kLanesOf<decltype(d)>) {
    const int64_t lanes = std::min(kLanesOf<decltype(d)>, in.channels - c);
    const auto mean = load_first(d, in.mean + c, lanes);
    auto sum = hn::Zero(d);
    auto other = hn::Zero(d);
    for (int64_t at = begin * in.channels + c; at < end * in.channels; at += in.channels) {
      if (is_cold) {
        read_ahead(in.x, ahead);
        if (weights != nullptr) read_ahead(weights, ahead);
        ahead += lanes;
      }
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
  // A vector of each channel's factors serves this many rows.
  constexpr int64_t kBand = 4;
  constexpr int64_t kLead = 4096 / sizeof(T);
  const bool is_cold = outgrows_caches(in);
  const hn::ScalableTag<T> d;
  for (int64_t row = begin; row < end; row += kBand) {
    const int64_t limit = std::min(row + kBand, end) * in.channels;
    int64_t ahead = limit + kLead;
    for (int64_t c = 0; c < in.channels; c += kLanesOf<decltype(d)>) {
      const int64_t lanes = std::min(kLanesOf<decltype(d)>, in.channels - c);
      const auto mean = load_first(d, in.mean + c, lanes);
      const auto scale = load_first(d, by.scale + c, lanes);
      const auto offset = load_first(d, by.offset + c, lanes);
      const auto other_scale =
          by.other != nullptr ? load_first(d, by.other_scale + c, lanes) : scale;
      for (int64_t at = row * in.channels + c; at < limit; at += in.channels) {
        auto y = hn::MulAdd(hn::Sub(load_first(d, in.x + at, lanes), mean), scale, offset);
        if (by.other != nullptr)
          y = hn::MulAdd(load_first(d, by.other + at, lanes), other_scale, y);
        if (is_cold) {
          read_ahead(in.x, ahead);
          if (by.other != nullptr) read_ahead(by.other, ahead);
          ahead += lanes;
        }
        store_first(activate(d, y, by.activation), d, out + at, lanes);
      }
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

namespace {

using std::int64_t;

/// Takes short rows several at a time, as longer rows that fill whole vectors.
template <class T>
class JoinedRows {
 public:
  explicit JoinedRows(const Centered<T>& in) : channels_(in.channels), count_(count_for(in)) {
    whole_ = {in.rows / count_, count_ * in.channels, in.x, repeated(in.mean)};
  }

  int64_t count() const { return count_; }
  const Centered<T>& whole() const { return whole_; }
  /// The first of the short rows that are left over.
  int64_t first_of_rest() const { return whole_.rows * count_; }

  /// A value for each channel of a joined row. It can be called three times.
  const T* repeated(const T* values) {
    if (count_ == 1 || values == nullptr) return values;
    T* copies = space_[used_++];
    for (int64_t i = 0; i < count_; ++i) std::copy_n(values, channels_, copies + i * channels_);
    return copies;
  }

 private:
  static constexpr int64_t kMaxWidth = 512;

  static int64_t count_for(const Centered<T>& in) {
    constexpr int64_t kWidestVector = 16;
    const int64_t count = kWidestVector / std::gcd(in.channels, kWidestVector);
    return count * in.channels <= kMaxWidth && in.rows >= 16 * count ? count : 1;
  }

  alignas(kAlignment) T space_[4][kMaxWidth];
  int used_ = 0;
  int64_t channels_;
  int64_t count_;
  Centered<T> whole_;
};

}  // namespace

template <class T>
void sum_centered(const Centered<T>& in, const T* weights, T* sums) {
  constexpr int64_t kBlockRows = 32;
  const auto sum_rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(sum_floats), HWY_DYNAMIC_DISPATCH(sum_doubles))();
  const JoinedRows<T> joined(in);
  const Centered<T>& wide = joined.whole();
  const int64_t blocks = (wide.rows + kBlockRows - 1) / kBlockRows;
  Workspace<T> parts(blocks * wide.channels + in.channels);
  parallel_for(blocks, 0.1 * static_cast<double>(kBlockRows * wide.channels),
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) {
                   sum_rows(wide, weights, i * kBlockRows,
                            std::min(wide.rows, (i + 1) * kBlockRows),
                            parts.data() + i * wide.channels);
                 }
               });
  sum_rows(in, weights, joined.first_of_rest(), in.rows, parts.data() + blocks * wide.channels);
  sum_columns(dtype_of<T>(), parts.data(), blocks * joined.count() + 1, in.channels, sums);
}

template <class T>
void rescale(const Centered<T>& in, const Rescaling<T>& by, T* out) {
  const auto rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(rescale_floats), HWY_DYNAMIC_DISPATCH(rescale_doubles))();
  JoinedRows<T> joined(in);
  const Centered<T>& wide = joined.whole();
  const Rescaling<T> wide_by = {joined.repeated(by.scale), joined.repeated(by.offset), by.other,
                                joined.repeated(by.other_scale), by.activation};
  parallel_for(wide.rows, 1 + 0.1 * static_cast<double>(wide.channels),
               [&](int64_t begin, int64_t end) { rows(wide, wide_by, begin, end, out); });
  rows(in, by, joined.first_of_rest(), in.rows, out);
}

template void sum_centered(const Centered<float>&, const float*, float*);
template void sum_centered(const Centered<double>&, const double*, double*);
template void rescale(const Centered<float>&, const Rescaling<float>&, float*);
template void rescale(const Centered<double>&, const Rescaling<double>&, double*);

}  // namespace suiro::kernels
#endif
