#include "kernels/softmax.h"

#include <algorithm>
#include <limits>

#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"
#include "kernels/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

/// The passes over one row.
template <class T>
struct Row {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int64_t kLanes = kLanesOf<D>;
  /// Sums are formed in runs of this many elements, to stay accurate over a large vocabulary.
  static constexpr int64_t kRun = 64 * kLanes;

  const T* logits;
  T* out;
  int64_t size;

  HWY_INLINE int64_t lanes(int64_t j) const { return std::min(kLanes, size - j); }
  HWY_INLINE V load(const T* row, int64_t j) const { return load_first(D(), row + j, lanes(j)); }
  HWY_INLINE void store(V v, int64_t j) const { store_first(v, D(), out + j, lanes(j)); }

  /// It may miss a NaN, which reaches the sum all the same.
  HWY_INLINE T max() const {
    V greatest = hn::Set(D(), -std::numeric_limits<T>::infinity());
    int64_t j = 0;
    for (; j + kLanes < size; j += kLanes) greatest = hn::Max(greatest, hn::LoadU(D(), logits + j));
    const V last = hn::IfThenElse(hn::FirstN(D(), size - j), load(logits, j), greatest);
    return hn::GetLane(hn::MaxOfLanes(D(), hn::Max(greatest, last)));
  }

  HWY_INLINE T sum_of_exponentials(T max, bool keeps_them) const {
    V total = hn::Zero(D());
    for (int64_t first = 0; first < size; first += kRun) {
      V sum = hn::Zero(D());
      for (int64_t j = first; j < std::min(first + kRun, size); j += kLanes) {
        const V power = Exp(D(), hn::Sub(load(logits, j), hn::Set(D(), max)));
        if (keeps_them) store(power, j);
        sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(D(), lanes(j)), power));
      }
      total = hn::Add(total, sum);
    }
    return hn::GetLane(hn::SumOfLanes(D(), total));
  }

  HWY_INLINE V logarithms(int64_t j, T max, T log_sum) const {
    return hn::Sub(hn::Sub(load(logits, j), hn::Set(D(), max)), hn::Set(D(), log_sum));
  }
  HWY_INLINE V probabilities(int64_t j, T sum) const {
    return hn::Mul(load(out, j), hn::Set(D(), 1 / sum));
  }

  /// Also finishes `out`.
  HWY_INLINE T cross_entropy(const T* labels, T max, T sum, T log_sum) const {
    V loss = hn::Zero(D());
    for (int64_t j = 0; j < size; j += kLanes) {
      const V label = load(labels, j);
      loss = hn::NegMulAdd(label, logarithms(j, max, log_sum), loss);
      store(hn::Sub(probabilities(j, sum), label), j);
    }
    return hn::GetLane(hn::SumOfLanes(D(), loss));
  }
};

/// Short rows go through each pass several at a time, so that their latencies overlap and their
/// logarithms share a vector.
template <class T>
void softmax_rows(const Softmax<T> p, int64_t begin, int64_t end) {
  constexpr int64_t kGroup = 16;
  constexpr int64_t kLanes = Row<T>::kLanes;
  const hn::ScalableTag<T> d;
  const int64_t group = std::clamp<int64_t>(2048 / p.classes, 1, kGroup);
  T maxima[kGroup];
  T sums[kGroup] = {};
  T log_sums[kGroup] = {};
  for (int64_t first = begin; first < end; first += group) {
    const int64_t count = std::min(group, end - first);
    Row<T> rows[kGroup];
    for (int64_t i = 0; i < count; ++i) {
      rows[i] = {p.logits + (first + i) * p.classes, p.out + (first + i) * p.classes, p.classes};
      maxima[i] = rows[i].max();
    }
    for (int64_t i = 0; i < count; ++i) {
      sums[i] = Row<T>(rows[i]).sum_of_exponentials(maxima[i], !p.gives_logarithms);
    }
    for (int64_t i = 0; (p.gives_logarithms || p.losses != nullptr) && i < count; i += kLanes) {
      hn::StoreU(Log(d, hn::LoadU(d, sums + i)), d, log_sums + i);
    }
    for (int64_t i = 0; i < count; ++i) {
      const Row<T> row = rows[i];
      const T max = maxima[i];
      const T sum = sums[i];
      const T log_sum = log_sums[i];
      if (p.labels != nullptr) {
        p.losses[first + i] =
            row.cross_entropy(p.labels + (first + i) * p.classes, max, sum, log_sum);
      } else if (p.gives_logarithms) {
        for (int64_t j = 0; j < row.size; j += kLanes)
          row.store(row.logarithms(j, max, log_sum), j);
      } else {
        for (int64_t j = 0; j < row.size; j += kLanes) row.store(row.probabilities(j, sum), j);
      }
    }
    for (int64_t i = 0; p.label_indices != nullptr && i < count; ++i) {
      const int64_t label = p.label_indices[first + i];
      p.losses[first + i] = log_sums[i] - (rows[i].logits[label] - maxima[i]);
      rows[i].out[label] -= 1;
    }
  }
}

}  // namespace

auto softmax_floats() { return &softmax_rows<float>; }
auto softmax_doubles() { return &softmax_rows<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(softmax_floats);
HWY_EXPORT(softmax_doubles);

template <class T>
void softmax(const Softmax<T>& problem) {
  const auto rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(softmax_floats), HWY_DYNAMIC_DISPATCH(softmax_doubles))();
  parallel_for(problem.rows, 15 + 0.4 * static_cast<double>(problem.classes),
               [&](std::int64_t begin, std::int64_t end) { rows(problem, begin, end); });
}

template void softmax(const Softmax<float>&);
template void softmax(const Softmax<double>&);

}  // namespace suiro::kernels
#endif
