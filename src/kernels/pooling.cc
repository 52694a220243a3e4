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
template <class T, int kSide, bool kIsVolume>
struct Patch {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  int64_t first;
  int64_t depth;
  int64_t height;
  int64_t width;
  int64_t plane_size;
  int64_t row_size;
  int64_t channels;
  int64_t lanes;

  HWY_INLINE int64_t planes() const { return kIsVolume ? depth : 1; }
  HWY_INLINE int64_t rows() const { return kSide > 0 ? kSide : height; }
  HWY_INLINE int64_t columns() const { return kSide > 0 ? kSide : width; }
  HWY_INLINE int64_t at(int64_t z, int64_t y, int64_t x) const {
    return first + z * plane_size + y * row_size + x * channels;
  }
  HWY_INLINE V load(const T* from) const { return load_first(D(), from, lanes); }
  HWY_INLINE void store(V v, T* to) const { store_first(v, D(), to, lanes); }
  HWY_INLINE V averaged(V v) const {
    return hn::Div(v, hn::Set(D(), static_cast<T>(planes() * height * width)));
  }
  HWY_INLINE static hn::Mask<D> attains(V v, V max) { return hn::Or(hn::Ge(v, max), hn::IsNaN(v)); }

  HWY_INLINE V max(const T* input) const {
    V result = load(input + first);
    for (int64_t z = 0; z < planes(); ++z) {
      for (int64_t i = 0; i < rows(); ++i) {
        for (int64_t j = 0; j < columns(); ++j) {
          const V v = load(input + at(z, i, j));
          result = hn::IfThenElse(attains(v, result), v, result);
        }
      }
    }
    return result;
  }

  HWY_INLINE V average(const T* input) const {
    V sum = hn::Zero(D());
    for (int64_t z = 0; z < planes(); ++z) {
      for (int64_t i = 0; i < rows(); ++i) {
        V row = hn::Zero(D());
        for (int64_t j = 0; j < columns(); ++j) row = hn::Add(row, load(input + at(z, i, j)));
        sum = hn::Add(sum, row);
      }
    }
    return averaged(sum);
  }

  HWY_INLINE V at_max(const T* input, const T* values) const {
    const V greatest = max(input);
    V result = hn::Zero(D());
    for (int64_t z = planes() - 1; z >= 0; --z) {
      for (int64_t i = rows() - 1; i >= 0; --i) {
        for (int64_t j = columns() - 1; j >= 0; --j) {
          const auto hit = attains(load(input + at(z, i, j)), greatest);
          result = hn::IfThenElse(hit, load(values + at(z, i, j)), result);
        }
      }
    }
    return result;
  }

  /// Gives `grad` to the maximum, or else in equal shares to all.
  template <bool kToMax>
  HWY_INLINE void distribute(V grad, const T* input, bool adds, T* out) const {
    const V greatest = kToMax ? max(input) : grad;
    V share = kToMax ? grad : averaged(grad);
    for (int64_t z = 0; z < planes(); ++z) {
      for (int64_t i = 0; i < rows(); ++i) {
        for (int64_t j = 0; j < columns(); ++j) {
          const int64_t place = at(z, i, j);
          if constexpr (kToMax) {
            const auto hit = attains(load(input + place), greatest);
            share = hn::IfThenElseZero(hit, grad);
            grad = hn::IfThenZeroElse(hit, grad);
          }
          store(adds ? hn::Add(share, load(out + place)) : share, out + place);
        }
      }
    }
  }
};

template <Pooling kPooling, class T, int kSide, bool kIsVolume>
HWY_INLINE void pool_pixel(Patch<T, kSide, kIsVolume> patch, int64_t pooled, bool adds,
                           const T* input, const T* values, T* out) {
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

/// The inputs under the window of output `o`.
HWY_INLINE Interval covered(const WindowAxis& axis, int64_t o) {
  return {std::max<int64_t>(axis.position(o), 0),
          std::min(axis.position(o) + axis.taps, axis.input)};
}

/// Rows of outputs are numbered through the whole batch.
template <Pooling kPooling, class T, bool kIsVolume>
void pool_rows(const Window w, const WindowAxis z, Interval rows, bool adds, const T* input,
               const T* values, T* out) {
  const int64_t row_size = w.x.input * w.channels;
  const int64_t plane_size = w.y.input * row_size;
  // Each window's part of the rows that the next row of windows adds.
  const auto added = [](const WindowAxis& a) { return std::min({a.stride, a.taps, a.input}); };
  const int64_t share = added(w.y) * added(w.x) * w.channels;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t plane = row / w.y.output;
    const Interval zs = covered(z, kIsVolume ? plane % z.output : 0);
    const Interval ys = covered(w.y, row % w.y.output);
    const int64_t front = kIsVolume ? plane / z.output * z.input + zs.begin : plane;
    const int64_t first_row = front * plane_size + ys.begin * row_size;
    const int64_t below = first_row + (zs.size() - 1) * plane_size + ys.size() * row_size;
    for (int64_t o = 0; o < w.x.output; ++o) {
      const Interval xs = covered(w.x, o);
      const int64_t first = first_row + xs.begin * w.channels;
      const int64_t pooled = (row * w.x.output + o) * w.channels;
      if (kPooling != Pooling::kAverageGradient) read_ahead(input, below + o * share, share);
      if (kPooling != Pooling::kAtMax && ys.size() == 2 && xs.size() == 2) {
        pool_pixel<kPooling>(
            Patch<T, 2, kIsVolume>{first, zs.size(), 2, 2, plane_size, row_size, w.channels},
            pooled, adds, input, values, out);
      } else {
        pool_pixel<kPooling>(Patch<T, 0, kIsVolume>{first, zs.size(), ys.size(), xs.size(),
                                                    plane_size, row_size, w.channels},
                             pooled, adds, input, values, out);
      }
    }
  }
}

template <class T, bool kIsVolume>
constexpr decltype(&pool_rows<Pooling::kMax, T, kIsVolume>) kByPooling[] = {
    pool_rows<Pooling::kMax, T, kIsVolume>, pool_rows<Pooling::kMaxGradient, T, kIsVolume>,
    pool_rows<Pooling::kAtMax, T, kIsVolume>, pool_rows<Pooling::kAverage, T, kIsVolume>,
    pool_rows<Pooling::kAverageGradient, T, kIsVolume>};

template <class T>
void pool_any(Pooling pooling, const Window& w, const WindowAxis& z, Interval rows, bool adds,
              const T* input, const T* values, T* out) {
  const auto* kernels = z.input > 1 ? kByPooling<T, true> : kByPooling<T, false>;
  kernels[static_cast<int>(pooling)](w, z, rows, adds, input, values, out);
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
void pool(Pooling pooling, const Window& w, const T* input, const T* values, T* out,
          const WindowAxis& z) {
  using std::int64_t;
  const auto pool_rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(pool_floats), HWY_DYNAMIC_DISPATCH(pool_doubles))();
  const int64_t rows = z.output * w.y.output;
  const int64_t taps =
      std::min(z.taps, z.input) * std::min(w.y.taps, w.y.input) * std::min(w.x.taps, w.x.input);
  const double nanos =
      0.1 * static_cast<double>(w.x.output * (w.channels + 8)) * static_cast<double>(taps + 1);
  const bool is_gradient = pooling == Pooling::kMaxGradient || pooling == Pooling::kAverageGradient;
  if (!is_gradient || (tiles_input(z) && tiles_input(w.y) && tiles_input(w.x))) {
    parallel_for(w.batch * rows, nanos, [&](int64_t begin, int64_t end) {
      pool_rows(pooling, w, z, {begin, end}, false, input, values, out);
    });
    return;
  }
  const int64_t image_size = z.input * w.input_pixels() * w.channels;
  parallel_for(w.batch, nanos * static_cast<double>(rows), [&](int64_t begin, int64_t end) {
    for (int64_t n = begin; n < end; ++n) {
      std::fill_n(out + n * image_size, image_size, T(0));
      pool_rows(pooling, w, z, {n * rows, (n + 1) * rows}, true, input, values, out);
    }
  });
}

template void pool(Pooling, const Window&, const float*, const float*, float*, const WindowAxis&);
template void pool(Pooling, const Window&, const double*, const double*, double*,
                   const WindowAxis&);

}  // namespace suiro::kernels
#endif
