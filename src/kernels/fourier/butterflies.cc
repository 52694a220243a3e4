#include "kernels/fourier/butterflies.h"

#include <algorithm>

#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fourier/butterflies.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

template <class T>
struct Points {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Stage = typename Butterflies<T>::Stage;
  static constexpr D d{};
  static constexpr int64_t kLanes = kLanesOf<D>;
  static constexpr int64_t kPoint = 2 * kLanes;

  struct Point {
    V re;
    V im;

    HWY_INLINE Point operator+(Point z) const { return {hn::Add(re, z.re), hn::Add(im, z.im)}; }
    HWY_INLINE Point operator-(Point z) const { return {hn::Sub(re, z.re), hn::Sub(im, z.im)}; }
    HWY_INLINE Point operator*(Point z) const {
      return {hn::NegMulAdd(im, z.im, hn::Mul(re, z.re)), hn::MulAdd(re, z.im, hn::Mul(im, z.re))};
    }
    HWY_INLINE Point operator*(V x) const { return {hn::Mul(re, x), hn::Mul(im, x)}; }
    HWY_INLINE Point plus_i(Point z) const { return {hn::Sub(re, z.im), hn::Add(im, z.re)}; }
    HWY_INLINE Point minus_i(Point z) const { return {hn::Add(re, z.im), hn::Sub(im, z.re)}; }
    HWY_INLINE Point plus_scaled(Point z, V x) const {
      return {hn::MulAdd(z.re, x, re), hn::MulAdd(z.im, x, im)};
    }
    /// A zero stays positive.
    HWY_INLINE Point conjugate() const { return {re, hn::Sub(hn::Zero(d), im)}; }
  };

  HWY_INLINE static Point load(const T* points, int64_t i = 0) {
    return {hn::Load(d, points + i * kPoint), hn::Load(d, points + i * kPoint + kLanes)};
  }
  HWY_INLINE static void store(Point z, T* points, int64_t i = 0) {
    hn::Store(z.re, d, points + i * kPoint);
    hn::Store(z.im, d, points + i * kPoint + kLanes);
  }
  HWY_INLINE static Point all(const std::complex<T>& z) {
    const T* parts = reinterpret_cast<const T*>(&z);
    return {hn::Set(d, parts[0]), hn::Set(d, parts[1])};
  }

  /// Pairs each input with its mirror image, which halves the products.
  template <int kRadix, class Put>
  HWY_INLINE static void odd_butterfly(int any_radix, const std::complex<T>* roots, const T* in,
                                       int64_t span, const Put& put) {
    const int radix = kRadix > 0 ? kRadix : any_radix;
    constexpr int kMostPairs = (kRadix > 0 ? kRadix : kMaxRadix) / 2;
    Point sums[kMostPairs];
    Point gaps[kMostPairs];
    const Point first = load(in);
    Point total = first;
    _Pragma("GCC unroll 2") for (int j = 0; j < radix / 2; ++j) {
      const Point x = load(in, (j + 1) * span);
      const Point y = load(in, (radix - 1 - j) * span);
      sums[j] = x + y;
      gaps[j] = x - y;
      total = total + sums[j];
    }
    put(0, total);
    _Pragma("GCC unroll 2") for (int k = 1; k <= radix / 2; ++k) {
      Point even = first;
      Point odd = {hn::Zero(d), hn::Zero(d)};
      int turn = 0;
      _Pragma("GCC unroll 2") for (int j = 0; j < radix / 2; ++j) {
        turn += turn + k >= radix ? k - radix : k;
        const Point root = all(roots[turn]);
        even = even.plus_scaled(sums[j], root.re);
        odd = odd.plus_scaled(gaps[j], root.im);
      }
      put(k, even.plus_i(odd));
      put(radix - k, even.minus_i(odd));
    }
  }

  /// Writes output k of a butterfly, turned by its twiddle.
  template <bool kTurns>
  struct Outputs {
    T* points;
    int64_t span;
    const std::complex<T>* twiddles;

    HWY_INLINE void operator()(int k, Point z) const {
      store(kTurns && k > 0 ? z * all(twiddles[k - 1]) : z, points, k * span);
    }
  };

  template <int kRadix, bool kTurns>
  HWY_INLINE static void butterfly(int radix, const std::complex<T>* roots,
                                   const Outputs<kTurns> put) {
    const T* in = put.points;
    if constexpr (kRadix == 2) {
      const Point x = load(in);
      const Point y = load(in, put.span);
      put(0, x + y);
      put(1, x - y);
    } else if constexpr (kRadix == 4) {
      const Point x[] = {load(in), load(in, put.span), load(in, 2 * put.span),
                         load(in, 3 * put.span)};
      put(0, (x[0] + x[2]) + (x[1] + x[3]));
      put(2, (x[0] + x[2]) - (x[1] + x[3]));
      put(1, (x[0] - x[2]).minus_i(x[1] - x[3]));
      put(3, (x[0] - x[2]).plus_i(x[1] - x[3]));
    } else {
      odd_butterfly<kRadix>(radix, roots, in, put.span, put);
    }
  }

  /// A `kRadix` of 0 stands for any odd prime.
  template <int kRadix>
  static void run_stage(const Stage& stage, T* points, int64_t length) {
    const int radix = kRadix > 0 ? kRadix : stage.radix;
    const int64_t span = stage.span;
    const std::complex<T>* roots = stage.roots.data();
    const std::complex<T>* twiddles = stage.twiddles.data();
    for (T* run = points; run < points + length * kPoint; run += radix * span * kPoint) {
      butterfly<kRadix, false>(radix, roots, {run, span, nullptr});
      for (int64_t j = 1; j < span; ++j) {
        butterfly<kRadix, true>(radix, roots, {run + j * kPoint, span, twiddles + j * (radix - 1)});
      }
    }
  }

  /// Goes depth first until a run fits in the first-level cache.
  static void run_stages(const Stage* stage, const Stage* end, T* points, int64_t length) {
    for (; stage != end; ++stage) {
      const int radix = stage->radix;
      (radix == 4   ? run_stage<4>
       : radix == 2 ? run_stage<2>
       : radix == 3 ? run_stage<3>
       : radix == 5 ? run_stage<5>
                    : run_stage<0>)(*stage, points, length);
      if (length * kPoint * sizeof(T) <= 24 * 1024) continue;
      for (int i = 0; i < radix; ++i) {
        run_stages(stage + 1, end, points + i * stage->span * kPoint, stage->span);
      }
      return;
    }
  }

  static void transform(const Butterflies<T>& plan, T* points) {
    run_stages(plan.stages.data(), plan.stages.data() + plan.stages.size(), points, plan.length);
  }

  static void arrange(const Butterflies<T>& plan, const T* points, bool is_backwards, T scale,
                      T* out) {
    const int64_t length = plan.length;
    const std::int32_t* places = plan.places.data();
    const V factor = hn::Set(d, scale);
    store(load(points) * factor, out);
    for (int64_t k = 1; k < length; ++k) {
      store(load(points, places[is_backwards ? length - k : k]) * factor, out, k);
    }
  }

  static void split_real(const Butterflies<T>& plan, const T* points, T* out) {
    const int64_t length = plan.length;
    const std::int32_t* places = plan.places.data();
    const std::complex<T>* roots = plan.half_roots.data();
    const Point first = load(points);
    store({hn::Add(first.re, first.im), hn::Zero(d)}, out);
    store({hn::Sub(first.re, first.im), hn::Zero(d)}, out, length);
    const V half = hn::Set(d, T(0.5));
    for (int64_t k = 1; 2 * k <= length; ++k) {
      const Point x = load(points, places[k]) * half;
      const Point y = load(points, places[length - k]).conjugate() * half;
      const Point odd = (x - y) * all(roots[k]);
      store((x + y).plus_i(odd).conjugate(), out, length - k);
      store((x + y).minus_i(odd), out, k);
    }
  }

  static void join_real(const Butterflies<T>& plan, T* points) {
    const int64_t length = plan.length;
    const std::complex<T>* roots = plan.half_roots.data();
    const V first = load(points).re;
    const V last = load(points, length).re;
    store({hn::Add(first, last), hn::Sub(first, last)}, points);
    for (int64_t k = 1; 2 * k <= length; ++k) {
      const Point x = load(points, k);
      const Point y = load(points, length - k).conjugate();
      const Point odd = (x - y) * all(roots[k]).conjugate();
      store((x + y).minus_i(odd).conjugate(), points, length - k);
      store((x + y).plus_i(odd), points, k);
    }
  }

  HWY_INLINE static Point load_complex(const T* from, int64_t count) {
    Point z;
    if (count >= kLanes) {
      hn::LoadInterleaved2(d, from, z.re, z.im);
    } else {
      HWY_ALIGN T whole[kPoint];
      hn::Store(load_first(d, from, std::min(2 * count, kLanes)), d, whole);
      hn::Store(2 * count > kLanes ? load_first(d, from + kLanes, 2 * count - kLanes) : hn::Zero(d),
                d, whole + kLanes);
      hn::LoadInterleaved2(d, whole, z.re, z.im);
    }
    return z;
  }

  HWY_INLINE static void store_complex(Point z, T* to, int64_t count) {
    if (count >= kLanes) return hn::StoreInterleaved2(z.re, z.im, d, to);
    HWY_ALIGN T whole[kPoint];
    hn::StoreInterleaved2(z.re, z.im, d, whole);
    store_first(hn::Load(d, whole), d, to, std::min(2 * count, kLanes));
    if (2 * count > kLanes)
      store_first(hn::Load(d, whole + kLanes), d, to + kLanes, 2 * count - kLanes);
  }

  static void load_columns(const LineGroup<const T>& given, int64_t length, T* points) {
    const LineGroup<const T> lines = given;
    for (int64_t i = 0; i < length; ++i) {
      store(load_complex(lines.data + i * lines.stride, lines.count), points, i);
    }
  }

  static void store_columns(const T* points, int64_t length, const LineGroup<T>& given) {
    const LineGroup<T> lines = given;
    for (int64_t i = 0; i < length; ++i) {
      store_complex(load(points, i), lines.data + i * lines.stride, lines.count);
    }
  }

  static void multiply(const T* x, const T* y, int64_t count, T* out) {
    for (int64_t i = 0; i < count; i += kLanes) {
      store_complex(load_complex(x + 2 * i, count - i) * load_complex(y + 2 * i, count - i),
                    out + 2 * i, count - i);
    }
  }

  static void scale_points(T* points, const std::complex<T>* factors, int64_t count) {
    for (int64_t i = 0; i < count; ++i) store(load(points, i) * all(factors[i]), points, i);
  }

  static void multiply_points(T* points, const T* factors, bool conjugates, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      const Point factor = load(factors, i);
      store(load(points, i) * (conjugates ? factor.conjugate() : factor), points, i);
    }
  }

  static constexpr FourierKernels<T> kKernels = {
      kLanes,       transform,     arrange,  split_real,   join_real,
      load_columns, store_columns, multiply, scale_points, multiply_points};
};

}  // namespace

const FourierKernels<float>* float_points() { return &Points<float>::kKernels; }
const FourierKernels<double>* double_points() { return &Points<double>::kKernels; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(float_points);
HWY_EXPORT(double_points);

template <>
const FourierKernels<float>& fourier_kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_points)();
}
template <>
const FourierKernels<double>& fourier_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_points)();
}

}  // namespace suiro::kernels
#endif
