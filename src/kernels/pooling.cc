#include "kernels/pooling.h"

#include <algorithm>

#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/read_ahead.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pooling.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

/// One vector of channels of one window, cut to the image. With a `kSide`, the window is a square
/// of that side, and the loops over it are unrolled.
template <class T, int kSide>
struct Patch {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  int64_t first;
  int64_t height;
  int64_t width;
  int64_t row_size;
  int64_t channels;
  int64_t lanes;

  HWY_INLINE int64_t rows() const { return kSide > 0 ? kSide : height; }
  HWY_INLINE int64_t columns() const { return kSide > 0 ? kSide : width; }
  HWY_INLINE int64_t at(int64_t y, int64_t x) const { return first + y * row_size + x * channels; }
  HWY_INLINE V load(const T* from) const { return load_first(D(), from, lanes); }
  HWY_INLINE void store(V v, T* to) const { store_first(v, D(), to, lanes); }
  HWY_INLINE V averaged(V v) const {
    return hn::Div(v, hn::Set(D(), static_cast<T>(height * width)));
  }
  HWY_INLINE static hn::Mask<D> attains(V v, V max) { return hn::Or(hn::Ge(v, max), hn::IsNaN(v)); }

  HWY_INLINE V max(const T* input) const {
    V result = load(input + first);
    for (int64_t i = 0; i < rows(); ++i) {
      for (int64_t j = 0; j < columns(); ++j) {
        const V v = load(input + at(i, j));
        result = hn::IfThenElse(attains(v, result), v, result);
      }
    }
    return result;
  }

  HWY_INLINE V average(const T* input) const {
    V sum = hn::Zero(D());
    for (int64_t i = 0; i < rows(); ++i) {
      V row = hn::Zero(D());
      for (int64_t j = 0; j < columns(); ++j) row = hn::Add(row, load(input + at(i, j)));
      sum = hn::Add(sum, row);
    }
    return averaged(sum);
  }

  HWY_INLINE V at_max(const T* input, const T* values) const {
    const V greatest = max(input);
    V result = hn::Zero(D());
    for (int64_t i = rows() - 1; i >= 0; --i) {
      for (int64_t j = columns() - 1; j >= 0; --j) {
        const auto hit = attains(load(input + at(i, j)), greatest);
        result = hn::IfThenElse(hit, load(values + at(i, j)), result);
      }
    }
    return result;
  }

  /// Gives `grad` to the maximum, or else in equal shares to all.
  template <bool kToMax>
  HWY_INLINE void distribute(V grad, const T* input, bool adds, T* out) const {
    const V greatest = kToMax ? max(input) : grad;
    V share = kToMax ? grad : averaged(grad);
    for (int64_t i = 0; i < rows(); ++i) {
      for (int64_t j = 0; j < columns(); ++j) {
        if constexpr (kToMax) {
          const auto hit = attains(load(input + at(i, j)), greatest);
          share = hn::IfThenElseZero(hit, grad);
          grad = hn::IfThenZeroElse(hit, grad);
        }
        store(adds ? hn::Add(share, load(out + at(i, j))) : share, out + at(i, j));
      }
    }
  }
};

template <Pooling kPooling, class T, int kSide>
HWY_INLINE void pool_pixel(Patch<T, kSide> patch, int64_t pooled, bool adds, const T* input,
                           const T* values, T* out) {
  constexpr int64_t kLanes = kLanesOf<hn::ScalableTag<T>>;
  for (int64_t c = 0; c < patch.channels; c += kLanes, patch.first += kLanes, pooled += kLanes) {
    patch.lanes = std::min(kLanes, patch.channels - c);
    if constexpr (kPooling == Pooling::kMax) {
      patch.store(patch.max(input), out + pooled);
    } else if constexpr (kPooling == Pooling::kAverage) {
      patch.store(patch.average(input), out + pooled);
    } else if constexpr (kPooling == Pooling::kAtMax) {
      patch.store(patch.at_max(input, values), out + pooled);
    } else {
      patch.template distribute<kPooling == Pooling::kMaxGradient>(patch.load(values + pooled),
                                                                   input, adds, out);
    }
  }
}

/// Rows of outputs are numbered through the whole batch.
template <Pooling kPooling, class T>
void pool_rows(const Window w, Interval rows, bool adds, const T* input, const T* values, T* out) {
  const int64_t row_size = w.x.input * w.channels;
  // Each window's part of the rows that the next row of windows adds.
  const auto added = [](const WindowAxis& a) { return std::min({a.stride, a.taps, a.input}); };
  const int64_t share = added(w.y) * added(w.x) * w.channels;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t y = w.y.position(row % w.y.output);
    const int64_t top = std::max<int64_t>(y, 0);
    const int64_t height = std::min(y + w.y.taps, w.y.input) - top;
    const int64_t first_row = (row / w.y.output * w.y.input + top) * row_size;
    const int64_t below = first_row + height * row_size;
    for (int64_t o = 0; o < w.x.output; ++o) {
      const int64_t left = std::max<int64_t>(w.x.position(o), 0);
      const int64_t width = std::min(w.x.position(o) + w.x.taps, w.x.input) - left;
      const int64_t first = first_row + left * w.channels;
      const int64_t pooled = (row * w.x.output + o) * w.channels;
      if (kPooling != Pooling::kAverageGradient) read_ahead(input, below + o * share, share);
      if (kPooling != Pooling::kAtMax && height == 2 && width == 2) {
        pool_pixel<kPooling>(Patch<T, 2>{first, 2, 2, row_size, w.channels}, pooled, adds, input,
                             values, out);
      } else {
        pool_pixel<kPooling>(Patch<T, 0>{first, height, width, row_size, w.channels}, pooled, adds,
                             input, values, out);
      }
    }
  }
}

template <class T>
void pool_any(Pooling pooling, const Window& w, Interval rows, bool adds, const T* input,
              const T* values, T* out) {
  constexpr decltype(&pool_rows<Pooling::kMax, T>) kByPooling[] = {
      pool_rows<Pooling::kMax, T>, pool_rows<Pooling::kMaxGradient, T>,
      pool_rows<Pooling::kAtMax, T>, pool_rows<Pooling::kAverage, T>,
      pool_rows<Pooling::kAverageGradient, T>};
  kByPooling[static_cast<int>(pooling)](w, rows, adds, input, values, out);
}

}  // namespace

auto pool_floats() { return &pool_any<float>; }
auto pool_doubles() { return &pool_any<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(pool_floats);
HWY_EXPORT(pool_doubles);

namespace {

/// Whether each input is in exactly one window.
bool tiles_input(const WindowAxis& axis) {
  return (axis.taps == axis.stride || axis.output == 1) && axis.reach().end >= axis.input;
}

}  // namespace

template <class T>
void pool(Pooling pooling, const Window& w, const T* input, const T* values, T* out) {
  using std::int64_t;
  const auto pool_rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(pool_floats), HWY_DYNAMIC_DISPATCH(pool_doubles))();
  const int64_t taps = std::min(w.y.taps, w.y.input) * std::min(w.x.taps, w.x.input);
  const double nanos =
      0.1 * static_cast<double>(w.x.output * (w.channels + 8)) * static_cast<double>(taps + 1);
  const bool is_gradient = pooling == Pooling::kMaxGradient || pooling == Pooling::kAverageGradient;
  if (!is_gradient || (tiles_input(w.y) && tiles_input(w.x))) {
    parallel_for(w.batch * w.y.output, nanos, [&](int64_t begin, int64_t end) {
      pool_rows(pooling, w, {begin, end}, false, input, values, out);
    });
    return;
  }
  const int64_t image_size = w.input_pixels() * w.channels;
  parallel_for(w.batch, nanos * static_cast<double>(w.y.output), [&](int64_t begin, int64_t end) {
    for (int64_t n = begin; n < end; ++n) {
      std::fill_n(out + n * image_size, image_size, T(0));
      pool_rows(pooling, w, {n * w.y.output, (n + 1) * w.y.output}, true, input, values, out);
    }
  });
}

template void pool(Pooling, const Window&, const float*, const float*, float*);
template void pool(Pooling, const Window&, const double*, const double*, double*);

}  // namespace suiro::kernels
#endif
