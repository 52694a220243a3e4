// The leaves of reductions, in vector code.
#include "kernels/simd_targets.h"

#include "core/dispatch.h"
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
  return hn::Set(d, neutral<r, hn::TFromD<D>>());
}

template <Reduction r, class V>
HWY_INLINE V Term(V x) {
  if constexpr (r == Reduction::kSumOfSquares) return hn::Mul(x, x);
  return x;
}

template <Reduction r, class V>
HWY_INLINE V Merge(V x, V y) {
  constexpr bool kIsReal = std::is_floating_point_v<hn::TFromV<V>>;
  if constexpr (r == Reduction::kProduct) {
    return hn::Mul(x, y);
  } else if constexpr (r != Reduction::kMax && r != Reduction::kMin) {
    return hn::Add(x, y);
  } else if constexpr (kIsReal) {
    return r == Reduction::kMax ? MaxOrNaN(x, y) : MinOrNaN(x, y);
  } else {
    return r == Reduction::kMax ? hn::Max(x, y) : hn::Min(x, y);
  }
}

template <Reduction r, class T>
constexpr bool kMergesByLane = std::is_integral_v<T> || r == Reduction::kProduct;

template <Reduction r, class T>
HWY_INLINE T merge_each(T total, const T* in, int64_t count) {
  for (int64_t i = 0; i < count; ++i) total = merge<r>(total, in[i]);
  return total;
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
  using D = hn::ScalableTag<T>;
  if constexpr (kMergesByLane<r, T>) {
    constexpr int64_t kLanes = hn::MaxLanes(D());
    const int64_t whole = length < 2 * kLanes ? 0 : length - length % kLanes;
    for (int64_t row = 0; row < count; ++row, in += length) {
      T total = neutral<r, T>();
      if (whole > 0) {
        T lanes[kLanes];
        hn::StoreU(MergeAll<r, D>(Neutral<r>(D()), in, whole / kLanes, kLanes, LoadWhole<D>()), D(),
                   lanes);
        total = merge_each<r>(total, lanes, kLanes);
      }
      out[row] = merge_each<r>(total, in + whole, length - whole);
    }
  } else {
    // Merging the lanes of a wide vector would cost more than all the rest of a very short row.
    const hn::CappedTag<T, 1> one_lane;
    if (length == 2) return ReduceRows<r>(one_lane, in, count, 2, out);
    if (length == 3) return ReduceRows<r>(one_lane, in, count, 3, out);
    ReduceRows<r>(D(), in, count, length, out);
  }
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
  if constexpr (sizeof(T) == 1) {
    for (int64_t i = whole; i < width; ++i) {
      T total = neutral<r, T>();
      for (int64_t row = 0; row < count; ++row) total = merge<r>(total, in[row * stride + i]);
      out[i] = total;
    }
  } else if (const int64_t rest = width - whole; rest > 0) {
    StoreFirst(MergeAll<r, D>(Neutral<r>(d), in + whole, count, stride, LoadPart<D>{rest}), d,
               out + whole, rest);
  }
}

template <Reduction r, class T>
ReductionLeaves leaves() {
  const int64_t vectors = std::is_integral_v<T> ? 1024 : 64;
  return {reduce_rows<r, T>, reduce_columns<r, T>,
          vectors * int64_t{hn::MaxLanes(hn::ScalableTag<T>())}, 0.015F * sizeof(T)};
}

template <class T>
ReductionLeaves leaves_of(Reduction reduction) {
  if (reduction == Reduction::kMax) return leaves<Reduction::kMax, T>();
  if (reduction == Reduction::kMin) return leaves<Reduction::kMin, T>();
  if constexpr (std::is_floating_point_v<T>) {
    if (reduction == Reduction::kSumOfSquares) return leaves<Reduction::kSumOfSquares, T>();
    if (reduction == Reduction::kProduct) return leaves<Reduction::kProduct, T>();
  }
  if constexpr (sizeof(T) > 1) {
    if (reduction == Reduction::kSum) return leaves<Reduction::kSum, T>();
  }
  return {};
}

template <class Function>
void dispatch_ordered(DType dtype, const Function& function) {
  dispatch<float, double, std::int32_t, int64_t, std::uint64_t>(dtype, function);
}

ReductionLeaves find_leaves(Reduction reduction, DType dtype) {
  if (dtype == DType::kBool) return leaves_of<std::uint8_t>(reduction);
  ReductionLeaves found;
  if (!is_complex(dtype))
    dispatch_ordered(dtype, [&]<class T>() { found = leaves_of<T>(reduction); });
  return found;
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

int64_t find_element(DType dtype, const void* in, int64_t count, const void* value) {
  int64_t found = 0;
  dispatch_ordered(dtype, [&]<class T>() {
    found = find_value(static_cast<const T*>(in), count, *static_cast<const T*>(value));
  });
  return found;
}

template <Reduction r, class T>
void best_rows(const T* in, int64_t count, int64_t stride, int64_t width, int64_t* out) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> di;
  using Index = hn::TFromD<decltype(di)>;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  T best[kMostArgColumns];
  Index rows[kMostArgColumns];
  for (int64_t i = 0; i < width; i += kLanes) {
    hn::StoreU(Neutral<r>(d), d, best + i);
    hn::StoreU(hn::Zero(di), di, rows + i);
  }

  for (int64_t row = 0; row < count; ++row, in += stride) {
    const auto here = hn::Set(di, static_cast<Index>(row));
    for (int64_t i = 0; i < width; i += kLanes) {
      const auto x = i + kLanes <= width ? hn::LoadU(d, in + i) : LoadFirst(d, in + i, width - i);
      const auto old = hn::LoadU(d, best + i);
      const auto beats = r == Reduction::kMax ? hn::Lt(old, x) : hn::Lt(x, old);
      hn::StoreU(hn::IfThenElse(beats, x, old), d, best + i);
      hn::StoreU(hn::IfThenElse(hn::RebindMask(di, beats), here, hn::LoadU(di, rows + i)), di,
                 rows + i);
    }
  }
  std::copy_n(rows, width, out);
}

void find_best_rows(Reduction reduction, DType dtype, const void* in, int64_t count, int64_t stride,
                    int64_t width, int64_t* out) {
  dispatch_ordered(dtype, [&]<class T>() {
    const auto find = reduction == Reduction::kMax ? best_rows<Reduction::kMax, T>
                                                   : best_rows<Reduction::kMin, T>;
    find(static_cast<const T*>(in), count, stride, width, out);
  });
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_leaves);
HWY_EXPORT(find_element);
HWY_EXPORT(find_best_rows);

ReductionLeaves vector_reduction_leaves(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_leaves)(reduction, dtype);
}

std::int64_t find_first(DType dtype, const void* in, std::int64_t count, const void* value) {
  return HWY_DYNAMIC_DISPATCH(find_element)(dtype, in, count, value);
}

void arg_reduce_columns(Reduction reduction, DType dtype, const void* in, std::int64_t count,
                        std::int64_t stride, std::int64_t width, std::int64_t* out) {
  HWY_DYNAMIC_DISPATCH(find_best_rows)(reduction, dtype, in, count, stride, width, out);
}

}  // namespace suiro::kernels
#endif
