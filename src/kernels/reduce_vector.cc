// The leaves of sums, maxima and minima of floats and doubles.
#include "kernels/simd_targets.h"

#include "kernels/reduce_leaves.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce_vector.cc"
#include <hwy/foreach_target.h>

#include "kernels/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

template <Reduction r, class D>
HWY_INLINE hn::Vec<D> Neutral(D d) {
  if constexpr (r == Reduction::kMax) return hn::Neg(hn::Inf(d));
  if constexpr (r == Reduction::kMin) return hn::Inf(d);
  return hn::Zero(d);
}

template <Reduction r, class V>
HWY_INLINE V Term(V x) {
  return r == Reduction::kSumOfSquares ? hn::Mul(x, x) : x;
}

template <Reduction r, class V>
HWY_INLINE V Merge(V x, V y) {
  if constexpr (r == Reduction::kMax) return MaxOrNaN(x, y);
  if constexpr (r == Reduction::kMin) return MinOrNaN(x, y);
  return hn::Add(x, y);
}

template <Reduction r, class D>
HWY_INLINE hn::TFromD<D> MergeLanes(D d, hn::Vec<D> x) {
  if constexpr (r == Reduction::kMax || r == Reduction::kMin) {
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::IsNaN(x)))) {
      return std::numeric_limits<hn::TFromD<D>>::quiet_NaN();
    }
    return hn::GetLane(r == Reduction::kMax ? hn::MaxOfLanes(d, x) : hn::MinOfLanes(d, x));
  }
  return hn::GetLane(hn::SumOfLanes(d, x));
}

/// Merges four vectors, `step` elements apart, as a tree.
template <Reduction r, class D, class Load>
HWY_INLINE hn::Vec<D> MergeFour(const hn::TFromD<D>* in, int64_t step, const Load& load) {
  return Merge<r>(Merge<r>(Term<r>(load(in)), Term<r>(load(in + step))),
                  Merge<r>(Term<r>(load(in + 2 * step)), Term<r>(load(in + 3 * step))));
}

/// Merges `count` vectors, `step` elements apart, into `total`.
template <Reduction r, class D, class Load>
HWY_INLINE hn::Vec<D> MergeAll(hn::Vec<D> total, const hn::TFromD<D>* in, int64_t count,
                               int64_t step, const Load& load) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4)
    total = Merge<r>(total, MergeFour<r, D>(in + i * step, step, load));
  for (; i < count; ++i) total = Merge<r>(total, Term<r>(load(in + i * step)));
  return total;
}

template <class D>
struct LoadWhole {
  HWY_INLINE hn::Vec<D> operator()(const hn::TFromD<D>* in) const { return hn::LoadU(D(), in); }
};

template <class D>
struct LoadPart {
  HWY_INLINE hn::Vec<D> operator()(const hn::TFromD<D>* in) const {
    return LoadFirst(D(), in, count);
  }

  int64_t count;
};

template <Reduction r, class D>
HWY_INLINE void ReduceRows(D d, const hn::TFromD<D>* in, int64_t count, int64_t length,
                           hn::TFromD<D>* out) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  const int64_t rest = length % kLanes;
  for (int64_t row = 0; row < count; ++row, in += length) {
    auto total = MergeAll<r, D>(Neutral<r>(d), in, length / kLanes, kLanes, LoadWhole<D>());
    if (rest != 0) {
      const auto last = Term<r>(LoadFirst(d, in + length - rest, rest));
      total = Merge<r>(total, hn::IfThenElse(hn::FirstN(d, rest), last, Neutral<r>(d)));
    }
    out[row] = MergeLanes<r>(d, total);
  }
}

template <Reduction r, class T>
void reduce_rows(const void* in_rows, int64_t count, int64_t length, void* out_column) {
  const auto* in = static_cast<const T*>(in_rows);
  auto* out = static_cast<T*>(out_column);
  // Merging the lanes of a wide vector would cost more than all the rest of a very short row.
  const hn::CappedTag<T, 1> one_lane;
  if (length == 2) return ReduceRows<r>(one_lane, in, count, 2, out);
  if (length == 3) return ReduceRows<r>(one_lane, in, count, 3, out);
  ReduceRows<r>(hn::ScalableTag<T>(), in, count, length, out);
}

template <Reduction r, class T>
void reduce_columns(const void* in_rows, int64_t count, int64_t stride, int64_t width,
                    void* out_row) {
  using D = hn::ScalableTag<T>;
  constexpr int64_t kLanes = hn::MaxLanes(D());
  const D d;
  const auto* in = static_cast<const T*>(in_rows);
  auto* out = static_cast<T*>(out_row);
  const int64_t whole = width - width % kLanes;
  // Long rows are read a few at a time, as streams that the prefetcher can follow.
  const int64_t band = stride * sizeof(T) >= 1024 ? 4 : count;
  for (int64_t row = 0; row < count; row += band) {
    const int64_t rows = HWY_MIN(band, count - row);
    for (int64_t i = 0; i < whole; i += kLanes) {
      const auto total = row == 0 ? Neutral<r>(d) : hn::LoadU(d, out + i);
      hn::StoreU(MergeAll<r, D>(total, in + row * stride + i, rows, stride, LoadWhole<D>()), d,
                 out + i);
    }
  }
  if (const int64_t rest = width - whole; rest > 0) {
    StoreFirst(MergeAll<r, D>(Neutral<r>(d), in + whole, count, stride, LoadPart<D>{rest}), d,
               out + whole, rest);
  }
}

template <Reduction r, class T>
ReductionLeaves leaves() {
  return {reduce_rows<r, T>, reduce_columns<r, T>, 64 * hn::MaxLanes(hn::ScalableTag<T>()),
          0.015F * sizeof(T)};
}

template <class T>
ReductionLeaves leaves_of(Reduction reduction) {
  if (reduction == Reduction::kSum) return leaves<Reduction::kSum, T>();
  if (reduction == Reduction::kSumOfSquares) return leaves<Reduction::kSumOfSquares, T>();
  if (reduction == Reduction::kMax) return leaves<Reduction::kMax, T>();
  return reduction == Reduction::kMin ? leaves<Reduction::kMin, T>() : ReductionLeaves{};
}

ReductionLeaves find_leaves(Reduction reduction, DType dtype) {
  if (dtype == float32) return leaves_of<float>(reduction);
  return dtype == float64 ? leaves_of<double>(reduction) : ReductionLeaves{};
}

template <class T>
int64_t find_value(const T* in, int64_t count, T value) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = 0;
  while (i + lanes <= count && hn::AllFalse(d, hn::Eq(hn::LoadU(d, in + i), hn::Set(d, value)))) {
    i += lanes;
  }
  while (i < count && in[i] != value) ++i;
  return i;
}

int64_t find_real(DType dtype, const void* in, int64_t count, const void* value) {
  if (dtype == float32) {
    return find_value(static_cast<const float*>(in), count, *static_cast<const float*>(value));
  }
  return find_value(static_cast<const double*>(in), count, *static_cast<const double*>(value));
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_leaves);
HWY_EXPORT(find_real);

ReductionLeaves vector_reduction_leaves(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_leaves)(reduction, dtype);
}

std::int64_t find_first(DType dtype, const void* in, std::int64_t count, const void* value) {
  return HWY_DYNAMIC_DISPATCH(find_real)(dtype, in, count, value);
}

}  // namespace suiro::kernels
#endif
