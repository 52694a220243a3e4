// Depthwise convolution, with vectors along the channels.
#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "kernels/convolution.h"
#include "kernels/for_type.h"
#include "kernels/gemm_tiles.h"
#include "kernels/simd_targets.h"
#include "kernels/workspace.h"

#ifndef SUIRO_KERNELS_DEPTHWISE_TYPES
#define SUIRO_KERNELS_DEPTHWISE_TYPES
namespace suiro::kernels {

/// How far apart neighbours along y and along x lie.
struct Steps {
  std::int64_t y;
  std::int64_t x;
};

/// A forward pass, or one phase of the input's gradient.
template <class T>
struct DepthwisePass {
  Window window;
  const T* input;
  const T* filter;
  Steps filter_steps;
  T* output;
  std::int64_t image_step;
  Steps output_steps;
  Epilogue<T> epilogue;
};

template <class T>
struct DepthwiseKernels {
  /// Rows are numbered through the whole batch.
  void (*compute_rows)(const DepthwisePass<T>& pass, Interval rows);
  void (*add_filter_gradient)(const Window& window, Interval rows, const T* input,
                              const T* output_grad, T* sums);
};

}  // namespace suiro::kernels
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/depthwise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

/// One vector of channels along one row of outputs.
template <class T>
struct Strip {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  WindowAxis x;
  int64_t rows;    ///< How many of the filter's rows fall inside the image.
  const T* input;  ///< The first of those rows, in the image and in the filter.
  const T* filter;
  T* output;
  Steps input_steps;
  Steps filter_steps;
  int64_t output_step;
  Epilogue<T> epilogue;
  int64_t lanes;

  HWY_INLINE V finish(V sum) const {
    if (epilogue.bias != nullptr) sum = hn::Add(sum, load_first(D(), epilogue.bias, lanes));
    return normalize_and_activate(D(), sum, epilogue, 0, lanes);
  }

  template <int kPixels>
  HWY_INLINE void compute_pixels(int64_t first, Interval taps) const {
    V sums[kPixels];
    SUIRO_UNROLLED for (V& sum : sums) sum = hn::Zero(D());
    const int64_t pixel_step = x.stride * input_steps.x;
    for (int64_t ty = 0; ty < rows; ++ty) {
      for (int64_t tx = taps.begin; tx < taps.end; ++tx) {
        const V weight = load_first(D(), filter + ty * filter_steps.y + tx * filter_steps.x, lanes);
        const T* from = input + ty * input_steps.y + x.position(first, tx) * input_steps.x;
        SUIRO_UNROLLED for (int i = 0; i < kPixels; ++i) {
          sums[i] = hn::MulAdd(load_first(D(), from + i * pixel_step, lanes), weight, sums[i]);
        }
      }
    }
    SUIRO_UNROLLED for (int i = 0; i < kPixels; ++i) {
      store_first(finish(sums[i]), D(), output + (first + i) * output_step, lanes);
    }
  }

  /// `interior` are the outputs whose taps all fall inside the row.
  HWY_NOINLINE void compute(Interval interior) const {
    constexpr int kPixels = 4;
    for (int64_t o = 0; o < x.output;) {
      if (o >= interior.begin && o < interior.end && interior.size() >= kPixels) {
        o = std::min(o, interior.end - kPixels);  // The last group may overlap the one before.
        compute_pixels<kPixels>(o, {0, x.taps});
        o += kPixels;
      } else {
        compute_pixels<1>(o, x.taps_inside(o));
        ++o;
      }
    }
  }

  /// For small filters and whole vectors: keeps the weights in registers, and reads each column
  /// of the input once, for all the outputs that need it.
  template <int kRows, int kTaps, int kStride>
  static void slide(const Strip& strip) {
    const Strip s = strip;  // A copy, which stores to the output cannot change.
    V weights[kTaps][kRows];
    V sums[kTaps];  // Of the outputs under way, by the tap that each takes next.
    SUIRO_UNROLLED for (int tx = 0; tx < kTaps; ++tx) {
      sums[tx] = hn::Zero(D());
      SUIRO_UNROLLED for (int ty = 0; ty < kRows; ++ty) {
        weights[tx][ty] = hn::LoadU(D(), s.filter + ty * s.filter_steps.y + tx * s.filter_steps.x);
      }
    }
    int64_t column = s.x.position(0);
    for (int64_t o = -(kTaps - 1) / kStride; o < s.x.output; ++o) {
      SUIRO_UNROLLED for (int phase = 0; phase < kStride; ++phase, ++column) {
        if (column >= 0 && column < s.x.input) {
          SUIRO_UNROLLED for (int ty = 0; ty < kRows; ++ty) {
            const V value =
                hn::LoadU(D(), s.input + ty * s.input_steps.y + column * s.input_steps.x);
            SUIRO_UNROLLED for (int tx = phase; tx < kTaps; tx += kStride) {
              sums[tx] = hn::MulAdd(value, weights[tx][ty], sums[tx]);
            }
          }
        }
        if (phase == (kTaps - 1) % kStride && o >= 0) {
          hn::StoreU(s.finish(sums[kTaps - 1]), D(), s.output + o * s.output_step);
        }
        SUIRO_UNROLLED for (int tx = kTaps - 1; tx > 0; --tx) sums[tx] = sums[tx - 1];
        sums[0] = hn::Zero(D());
      }
    }
  }
};

template <class T>
using Slide = void (*)(const Strip<T>&);

/// Rows at the image's edge have fewer of the filter's rows inside.
template <class T, int kTaps, int kStride, int kRows = std::max(kTaps, 2)>
Slide<T> slide_with_rows(int64_t rows) {
  if (rows == kRows) return Strip<T>::template slide<kRows, kTaps, kStride>;
  if constexpr (kRows > (kTaps + 1) / 2) return slide_with_rows<T, kTaps, kStride, kRows - 1>(rows);
  return nullptr;
}

/// Covers floats under filters of 3 and 5 taps, and the phases of their gradients. Otherwise null.
template <class T>
Slide<T> find_slide(const WindowAxis& x, int64_t rows) {
  if constexpr (sizeof(T) == 4 && HWY_TARGET != HWY_SCALAR) {
    if (x.dilation != 1 || x.stride > 2) return nullptr;
    const bool is_strided = x.stride == 2;
    if (x.taps == 3)
      return is_strided ? slide_with_rows<T, 3, 2>(rows) : slide_with_rows<T, 3, 1>(rows);
    if (x.taps == 5)
      return is_strided ? slide_with_rows<T, 5, 2>(rows) : slide_with_rows<T, 5, 1>(rows);
    if (x.taps == 2 && !is_strided) return slide_with_rows<T, 2, 1>(rows);
    if (x.taps == 1 && !is_strided) return slide_with_rows<T, 1, 1>(rows);
  }
  return nullptr;
}

template <class T>
void compute_rows(const DepthwisePass<T>& pass, Interval rows) {
  constexpr int64_t kLanes = kLanesOf<hn::ScalableTag<T>>;
  const Window& w = pass.window;
  const int64_t row_size = w.x.input * w.channels;
  const Interval interior = {w.x.outputs_inside(0).begin, w.x.outputs_inside(w.x.taps - 1).end};
  Strip<T> strip = {.x = w.x,
                    .input_steps = {w.y.dilation * row_size, w.channels},
                    .filter_steps = pass.filter_steps,
                    .output_step = pass.output_steps.x};
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t image = row / w.y.output;
    const int64_t y = row % w.y.output;
    const Interval taps = w.y.taps_inside(y);
    strip.rows = taps.size();
    const Slide<T> slide = find_slide<T>(w.x, strip.rows);
    for (int64_t next = 0; next < w.channels; next += kLanes) {
      // The last vector overlaps the one before, so as to be whole.
      const int64_t c = std::min(next, std::max<int64_t>(w.channels - kLanes, 0));
      if (strip.rows > 0) {
        strip.input = pass.input + (image * w.y.input + w.y.position(y, taps.begin)) * row_size + c;
        strip.filter = pass.filter + taps.begin * pass.filter_steps.y + c;
      }
      strip.output = pass.output + image * pass.image_step + y * pass.output_steps.y + c;
      strip.epilogue = pass.epilogue.from(c);
      strip.lanes = std::min(kLanes, w.channels - c);
      if (slide != nullptr && strip.lanes == kLanes) {
        slide(strip);
      } else {
        strip.compute(interior);
      }
    }
  }
}

/// sums[c] += the sum over `count` pixels of a[c] * b[c].
template <class T>
void add_products(const T* a, int64_t a_step, const T* b, int64_t channels, int64_t count,
                  T* sums) {
  const hn::ScalableTag<T> d;
  for (int64_t c = 0; c < channels; c += kLanesOf<decltype(d)>) {
    const int64_t lanes = std::min(kLanesOf<decltype(d)>, channels - c);
    auto sum = hn::Zero(d);
    auto other = hn::Zero(d);
    for (int64_t i = 0; i < count; ++i) {
      const auto left = load_first(d, a + i * a_step + c, lanes);
      const auto next = hn::MulAdd(left, load_first(d, b + i * channels + c, lanes), other);
      other = sum;
      sum = next;
    }
    store_first(hn::Add(load_first(d, sums + c, lanes), hn::Add(sum, other)), d, sums + c, lanes);
  }
}

/// Adds one row of outputs to the sums of kRows rows of a filter three taps wide. `input` is the
/// image's row under the first of those.
template <class T, int kRows>
void add_products_of_three(const Window& w, const T* input, const T* grads, T* sums) {
  constexpr int kTaps = 3;
  const hn::ScalableTag<T> d;
  const WindowAxis x = w.x;
  const int64_t channels = w.channels;
  const int64_t row_step = w.y.dilation * x.input * channels;
  for (int64_t c = 0; c < channels; c += kLanesOf<decltype(d)>) {
    const int64_t lanes = std::min(kLanesOf<decltype(d)>, channels - c);
    hn::Vec<decltype(d)> totals[kRows * kTaps];
    SUIRO_UNROLLED for (auto& total : totals) total = hn::Zero(d);
    for (int64_t o = 0; o < x.output; ++o) {
      const auto grad = load_first(d, grads + o * channels + c, lanes);
      SUIRO_UNROLLED for (int tx = 0; tx < kTaps; ++tx) {
        const int64_t column = x.position(o, tx);
        if (column < 0 || column >= x.input) continue;
        SUIRO_UNROLLED for (int ty = 0; ty < kRows; ++ty) {
          const auto value = load_first(d, input + ty * row_step + column * channels + c, lanes);
          totals[ty * kTaps + tx] = hn::MulAdd(value, grad, totals[ty * kTaps + tx]);
        }
      }
    }
    SUIRO_UNROLLED for (int tap = 0; tap < kRows * kTaps; ++tap) {
      T* sum = sums + tap * channels + c;
      store_first(hn::Add(load_first(d, sum, lanes), totals[tap]), d, sum, lanes);
    }
  }
}

template <class T>
void add_filter_gradient(const Window& w, Interval rows, const T* input, const T* output_grad,
                         T* sums) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t y = row % w.y.output;
    const Interval taps = w.y.taps_inside(y);
    if (w.x.taps == 3 && (taps.size() == 2 || taps.size() == 3)) {
      const int64_t top = row / w.y.output * w.y.input + w.y.position(y, taps.begin);
      const auto add = taps.size() == 2 ? add_products_of_three<T, 2> : add_products_of_three<T, 3>;
      add(w, input + top * w.x.input * w.channels, output_grad + row * w.x.output * w.channels,
          sums + taps.begin * w.x.taps * w.channels);
      continue;
    }
    for (int64_t tx = 0; tx < w.x.taps; ++tx) {
      const Interval outputs = w.x.outputs_inside(tx);
      for (int64_t ty = taps.begin; ty < taps.end && outputs.size() > 0; ++ty) {
        const int64_t pixel = (row / w.y.output * w.y.input + w.y.position(y, ty)) * w.x.input +
                              w.x.position(outputs.begin, tx);
        add_products(input + pixel * w.channels, w.x.stride * w.channels,
                     output_grad + (row * w.x.output + outputs.begin) * w.channels, w.channels,
                     outputs.size(), sums + (ty * w.x.taps + tx) * w.channels);
      }
    }
  }
}

template <class T>
constexpr DepthwiseKernels<T> kKernels = {compute_rows<T>, add_filter_gradient<T>};

}  // namespace

const DepthwiseKernels<float>* float_depthwise() { return &kKernels<float>; }
const DepthwiseKernels<double>* double_depthwise() { return &kKernels<double>; }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(float_depthwise);
HWY_EXPORT(double_depthwise);

namespace {

using std::int64_t;

template <class T>
const DepthwiseKernels<T>& depthwise_kernels() {
  return *for_type<T>(HWY_DYNAMIC_DISPATCH(float_depthwise),
                      HWY_DYNAMIC_DISPATCH(double_depthwise))();
}

double nanos_per_row(const Window& w) {
  return 0.03 * static_cast<double>(w.x.output * (w.taps() + 2) * (w.channels + 8));
}

template <class T>
void run(const DepthwisePass<T>& pass) {
  const DepthwiseKernels<T>& kernels = depthwise_kernels<T>();
  parallel_for(pass.window.batch * pass.window.y.output, nanos_per_row(pass.window),
               [&](int64_t begin, int64_t end) {
                 kernels.compute_rows(pass, {begin, end});
               });
}

int64_t input_size(const Window& w) {
  return checked_product(w.batch * w.input_pixels(), w.channels);
}

/// A multiplier is the same as that many copies of each channel.
template <class T>
struct RepeatedChannels {
  RepeatedChannels(const Window& w, int64_t multiplier, const T* input)
      : window{w.batch, w.y, w.x, w.channels * multiplier},
        copy(multiplier == 1 ? 0 : input_size(window)),
        data(multiplier == 1 ? input : copy.data()) {
    if (multiplier == 1) return;
    parallel_for(input_size(w), static_cast<double>(multiplier), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        std::fill_n(copy.data() + i * multiplier, multiplier, input[i]);
    });
  }

  Window window;
  Workspace<T> copy;
  const T* data;
};

}  // namespace

template <class T>
void depthwise(const Window& window, int64_t multiplier, const T* input, const T* filter, T* output,
               const Epilogue<T>& epilogue) {
  const RepeatedChannels<T> images(window, multiplier, input);
  const Window& w = images.window;
  run<T>({w,
          images.data,
          filter,
          {w.x.taps * w.channels, w.channels},
          output,
          w.output_pixels() * w.channels,
          {w.x.output * w.channels, w.channels},
          epilogue});
}

template <class T>
void depthwise_input_gradient(const Window& w, int64_t multiplier, const T* filter,
                              const T* output_grad, T* input_grad) {
  if (multiplier > 1) {
    const Window wide = {w.batch, w.y, w.x, w.channels * multiplier};
    Workspace<T> grads(input_size(wide));
    depthwise_input_gradient(wide, 1, filter, output_grad, grads.data());
    parallel_for(input_size(w), static_cast<double>(multiplier), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T* copies = grads.data() + i * multiplier;
        input_grad[i] = std::accumulate(copies, copies + multiplier, T(0));
      }
    });
    return;
  }
  const int64_t row_size = w.x.input * w.channels;
  const int64_t filter_row = w.x.taps * w.channels;
  for (int64_t top = 0; top < Phase::count(w.y); ++top) {
    for (int64_t left = 0; left < Phase::count(w.x); ++left) {
      const Phase y(w.y, top);
      const Phase x(w.x, left);
      const int64_t first_weight = y.first_tap * filter_row + x.first_tap * w.channels;
      run<T>({{w.batch, y.axis, x.axis, w.channels},
              output_grad,
              filter + std::max<int64_t>(first_weight, 0),
              {y.tap_step * filter_row, x.tap_step * w.channels},
              input_grad + top * row_size + left * w.channels,
              w.y.input * row_size,
              {w.y.stride * row_size, w.x.stride * w.channels}});
    }
  }
}

template <class T>
void depthwise_filter_gradient(const Window& window, int64_t multiplier, const T* input,
                               const T* output_grad, T* filter_grad) {
  constexpr int64_t kMaxSlices = 32;
  constexpr int64_t kLeastPixels = 64;
  const RepeatedChannels<T> images(window, multiplier, input);
  const Window& w = images.window;
  const int64_t rows = w.batch * w.y.output;
  const int64_t slices =
      std::clamp<int64_t>(rows * w.x.output / kLeastPixels, 1, std::min(rows, kMaxSlices));
  const int64_t size = w.taps() * w.channels;
  Workspace<T> parts(checked_product(slices, size));
  const DepthwiseKernels<T>& kernels = depthwise_kernels<T>();
  const double nanos =
      2 * nanos_per_row(w) * static_cast<double>(rows) / static_cast<double>(slices);
  parallel_for(slices, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      T* sums = parts.data() + i * size;
      std::fill_n(sums, size, T(0));
      kernels.add_filter_gradient(w, {rows * i / slices, rows * (i + 1) / slices}, images.data,
                                  output_grad, sums);
    }
  });
  tile_kernels<T>().finish_row(parts.data(), slices, size, size, {}, filter_grad);
}

#define SUIRO_INSTANTIATE(T)                                                                   \
  template void depthwise(const Window&, int64_t, const T*, const T*, T*, const Epilogue<T>&); \
  template void depthwise_input_gradient(const Window&, int64_t, const T*, const T*, T*);      \
  template void depthwise_filter_gradient(const Window&, int64_t, const T*, const T*, T*);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
#endif
