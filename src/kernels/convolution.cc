// Each pass is a matrix product that reads the patches of an image where they lie.
#include "kernels/convolution.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "kernels/gemm.h"
#include "kernels/gemm_tiles.h"
#include "kernels/sparse_filter_gradient.h"
#include "kernels/winograd.h"
#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Images that can be read at all of `rows` and `columns`, and are zero beyond their edges. They
/// are copied only if that takes padding.
template <class T>
class PaddedImages {
 public:
  PaddedImages(const T* images, const Window& window, Interval rows, Interval columns)
      : copies_(rows.begin < 0 || rows.end > window.y.input || columns.begin < 0 ||
                columns.end > window.x.input),
        rows_(copies_ ? rows : Interval{0, window.y.input}),
        columns_(copies_ ? columns : Interval{0, window.x.input}),
        row_size_(checked_product(columns_.size(), window.channels)),
        image_size_(checked_product(rows_.size(), row_size_)),
        copy_(copies_ ? checked_product(window.batch, image_size_) : 0),
        data_(copies_ ? copy_.data() : images) {
    if (copies_) copy(images, window);
  }
  PaddedImages(const T* images, const Window& window)
      : PaddedImages(images, window, window.y.reach(), window.x.reach()) {}

  /// A product whose left operand has a row for each output pixel, holding its patch.
  Product<T> patches(const Window& w) const {
    return {.a = data_ + (w.y.position(0) - rows_.begin) * row_size_ +
                 (w.x.position(0) - columns_.begin) * w.channels,
            .a_rows = StridedAxis::nested({{w.batch, image_size_},
                                           {w.y.output, w.y.stride * row_size_},
                                           {w.x.output, w.x.stride * w.channels}}),
            .a_depth = StridedAxis::nested({{w.y.taps, w.y.dilation * row_size_},
                                            {w.x.taps, w.x.dilation * w.channels},
                                            {w.channels, 1}})};
  }

 private:
  void copy(const T* images, const Window& w) {
    const Interval inside = steps_within(columns_.begin, 1, columns_.size(), w.x.input);
    const double nanos = 10 + 0.1 * static_cast<double>(row_size_);
    parallel_for(w.batch * rows_.size(), nanos, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const int64_t y = rows_.begin + row % rows_.size();
        T* out = copy_.data() + row * row_size_;
        T* const row_end = out + row_size_;
        if (y >= 0 && y < w.y.input && inside.size() > 0) {
          const int64_t pixel =
              (row / rows_.size() * w.y.input + y) * w.x.input + columns_.begin + inside.begin;
          out = std::fill_n(out, inside.begin * w.channels, T(0));
          out = std::copy_n(images + pixel * w.channels, inside.size() * w.channels, out);
        }
        std::fill(out, row_end, T(0));
      }
    });
  }

  bool copies_;
  Interval rows_;
  Interval columns_;
  int64_t row_size_;
  int64_t image_size_;
  Workspace<T> copy_;
  const T* data_;
};

bool has_unit_strides(const Window& w) { return w.y.stride == 1 && w.x.stride == 1; }

Window reversed(const Window& w, int64_t filters) {
  return {w.batch, w.y.reversed(), w.x.reversed(), filters};
}

/// Whether `narrow` channels fill so little of a vector that it pays to put the taps beside them,
/// and then add up the results one by one.
template <class T>
bool is_too_narrow(const Window& w, int64_t narrow, int64_t wide) {
  const int64_t lanes = tile_kernels<T>().lanes;
  return w.taps() > 1 && narrow < lanes && narrow * (wide + 2 * lanes) < wide * lanes;
}

/// As add_patches, a whole row of a patch at a time. Each input takes its terms in the same order.
template <class T>
void add_patch_rows(const Window& w, int64_t output_row, const T* patches, T* image) {
  const SpanFunction add = span_kernel(Elementwise::kAdd, dtype_of<T>()).function;
  const Interval rows = w.y.taps_inside(output_row);
  for (int64_t o = w.x.output - 1; o >= 0; --o) {
    const Interval taps = w.x.taps_inside(o);
    for (int64_t ty = rows.begin; ty < rows.end && taps.size() > 0; ++ty) {
      const int64_t pixel = w.y.position(output_row, ty) * w.x.input + w.x.position(o, taps.begin);
      T* to = image + pixel * w.channels;
      add(to, patches + (o * w.taps() + ty * w.x.taps + taps.begin) * w.channels, to,
          taps.size() * w.channels, Scalars::kNeither);
    }
  }
}

/// Adds the patches of one row of outputs to the inputs that they came from.
template <class T>
void add_patches(const Window& w, int64_t output_row, const T* patches, T* image) {
  constexpr int64_t kLeastRun = 24;
  if (w.x.dilation == 1 && w.x.taps * w.channels >= kLeastRun) {
    return add_patch_rows(w, output_row, patches, image);
  }
  const int64_t patch_size = w.taps() * w.channels;
  const int64_t step = w.x.stride * w.channels;
  const Interval rows = w.y.taps_inside(output_row);
  for (int64_t tx = 0; tx < w.x.taps; ++tx) {
    const Interval outputs = w.x.outputs_inside(tx);
    for (int64_t ty = rows.begin; ty < rows.end && outputs.size() > 0; ++ty) {
      const int64_t pixel =
          w.y.position(output_row, ty) * w.x.input + w.x.position(outputs.begin, tx);
      const T* from = patches + outputs.begin * patch_size + (ty * w.x.taps + tx) * w.channels;
      T* to = image + pixel * w.channels;
      for (int64_t c = 0; c < w.channels; ++c) {
        for (int64_t i = 0; i < outputs.size(); ++i) to[i * step + c] += from[i * patch_size + c];
      }
    }
  }
}

/// Turns each pixel of `source`, which is on the window's output side, into a patch by `weights`
/// [depth, taps * channels], and sums the overlapping patches into `images`.
template <class T>
void spread_patches(const Window& w, int64_t depth, const T* source, const T* weights, T* images,
                    const Epilogue<T>& epilogue) {
  constexpr int64_t kStripSize = 16384;
  const int64_t patch_size = w.taps() * w.channels;
  const int64_t row_size = checked_product(w.x.output, patch_size);
  const int64_t strip = std::clamp<int64_t>(kStripSize / row_size, 1, w.y.output);
  const double nanos =
      static_cast<double>(w.y.output * row_size) * (0.4 + 0.02 * static_cast<double>(depth));
  parallel_for(w.batch, nanos, [&](int64_t begin, int64_t end) {
    Workspace<T> patches(strip * row_size);
    for (int64_t n = begin; n < end; ++n) {
      T* image = images + n * w.input_pixels() * w.channels;
      std::fill_n(image, w.input_pixels() * w.channels, T(0));
      for (int64_t y = 0; y < w.y.output; y += strip) {
        const int64_t rows = std::min(strip, w.y.output - y);
        gemm({rows * w.x.output, patch_size, depth},
             source + (n * w.y.output + y) * w.x.output * depth, weights, patches.data());
        for (int64_t i = 0; i < rows; ++i)
          add_patches(w, y + i, patches.data() + i * row_size, image);
      }
      apply_epilogue(epilogue, image, w.input_pixels(), w.channels);
    }
  });
}

/// All that any phase of `axis` reads of the outputs.
Interval reach_of_phases(const WindowAxis& axis) {
  Interval all = {0, axis.output};
  for (int64_t offset = 0; offset < Phase::count(axis); ++offset) {
    const Phase phase(axis, offset);
    if (phase.axis.taps == 0) continue;
    const Interval reach = phase.axis.reach();
    all = {std::min(all.begin, reach.begin), std::max(all.end, reach.end)};
  }
  return all;
}

/// Writes the weights of a phase's taps as [taps, filters, channels].
template <class T>
void gather_phase_filter(const Window& w, int64_t filters, const T* filter, const Phase& y,
                         const Phase& x, T* out) {
  const int64_t size = w.channels * filters;
  constexpr int64_t kStrip = 64;
  const int64_t strips = ceil_div(filters, kStrip);
  const double nanos = 0.2 * static_cast<double>(size) / static_cast<double>(strips);
  parallel_for(y.axis.taps * x.axis.taps * strips, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t i = task / strips;
      const int64_t first = task % strips * kStrip;
      const int64_t tap = (y.first_tap + i / x.axis.taps * y.tap_step) * w.x.taps + x.first_tap +
                          i % x.axis.taps * x.tap_step;
      transpose_matrix(filter + tap * size + first, filters, w.channels,
                       std::min(kStrip, filters - first), out + i * size + first * w.channels,
                       w.channels);
    }
  });
}

template <class T>
void multiply_patches(const Window& w, int64_t filters, const T* input, const T* filter,
                      bool is_packed, T* output, const Epilogue<T>& epilogue) {
  const PaddedImages<T> images(input, w);
  Product<T> product = images.patches(w);
  product.b = filter;
  product.b_depth = product.columns = filters;
  product.b_is_packed = is_packed;
  product.c = output;
  product.c_rows = {product.a_rows.size(), filters};
  product.epilogue = epilogue;
  multiply(product);
}

}  // namespace

template <class T>
void convolve(const Window& w, int64_t filters, const T* input, const T* filter, T* output,
              const Epilogue<T>& epilogue) {
  if constexpr (std::is_same_v<T, float>) {
    if (winograd_convolve(w, filters, input, filter, output, epilogue)) return;
  }
  convolve_directly(w, filters, input, filter, output, epilogue);
}

template <class T>
void convolve_directly(const Window& w, int64_t filters, const T* input, const T* filter, T* output,
                       const Epilogue<T>& epilogue) {
  if (has_unit_strides(w) && is_too_narrow<T>(w, filters, w.channels)) {
    Workspace<T> weights(w.taps() * w.channels * filters);
    T* out = weights.data();
    for (int64_t c = 0; c < w.channels; ++c) {
      for (int64_t tap = w.taps() - 1; tap >= 0; --tap) {
        out = std::copy_n(filter + (tap * w.channels + c) * filters, filters, out);
      }
    }
    return spread_patches(reversed(w, filters), w.channels, input, weights.data(), output,
                          epilogue);
  }
  multiply_patches(w, filters, input, filter, false, output, epilogue);
}

template <class T>
void convolve_packed(const Window& w, int64_t filters, const T* input, const T* packed, T* output,
                     const Epilogue<T>& epilogue) {
  multiply_patches(w, filters, input, packed, true, output, epilogue);
}

namespace {

/// The input's gradient, as convolutions of the padded outputs' gradient.
template <class T>
void gather_input_gradient(const Window& w, int64_t filters, const T* filter, const T* output_grad,
                           T* input_grad) {
  const auto is_pointwise = [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.input == axis.output && axis.padding == 0;
  };
  if (is_pointwise(w.y) && is_pointwise(w.x)) {
    return gemm({w.batch * w.input_pixels(), w.channels, filters, false, true}, output_grad, filter,
                input_grad);
  }
  Workspace<T> weights(w.taps() * w.channels * filters);
  if (has_unit_strides(w)) {
    gather_phase_filter(w, filters, filter, Phase(w.y, 0), Phase(w.x, 0), weights.data());
    return convolve(reversed(w, filters), w.channels, output_grad, weights.data(), input_grad);
  }
  const PaddedImages<T> grads(output_grad, reversed(w, filters), reach_of_phases(w.y),
                              reach_of_phases(w.x));
  const int64_t row_size = w.x.input * w.channels;
  for (int64_t top = 0; top < Phase::count(w.y); ++top) {
    for (int64_t left = 0; left < Phase::count(w.x); ++left) {
      const Phase y(w.y, top);
      const Phase x(w.x, left);
      Product<T> product = {.a_rows = {w.batch * y.axis.output * x.axis.output, 0},
                            .a_depth = {0, 0}};
      if (y.axis.taps > 0 && x.axis.taps > 0) {
        gather_phase_filter(w, filters, filter, y, x, weights.data());
        product = grads.patches({w.batch, y.axis, x.axis, filters});
      }
      product.b = weights.data();
      product.b_depth = product.columns = w.channels;
      product.c = input_grad + top * row_size + left * w.channels;
      product.c_rows = StridedAxis::nested({{w.batch, w.y.input * row_size},
                                            {y.axis.output, w.y.stride * row_size},
                                            {x.axis.output, w.x.stride * w.channels}});
      multiply(product);
    }
  }
}

template <class T>
bool are_finite(const T* values, int64_t count) {
  return std::all_of(values, values + count, [](T value) { return std::isfinite(value); });
}

/// Whether the first pixel of each phase is finite. If so, all the weights were.
template <class T>
bool starts_finite(const Window& w, const T* input_grad) {
  for (int64_t top = 0; top < Phase::count(w.y); ++top) {
    const T* row = input_grad + top * w.x.input * w.channels;
    if (!are_finite(row, Phase::count(w.x) * w.channels)) return false;
  }
  return true;
}

/// The filter's gradient with the two sides exchanged, which reverses the taps. That suits few
/// filters, and an input that is mostly zeros. Returns whether it gave the result.
template <class T>
bool exchanged_filter_gradient(const Window& w, int64_t filters, const T* input,
                               const T* output_grad, T* filter_grad) {
  const int64_t size = w.channels * filters;
  const Window back = reversed(w, filters);
  Workspace<T> exchanged(w.taps() * size);
  if (is_too_narrow<T>(w, filters, w.channels)) {
    convolve_filter_gradient(back, w.channels, output_grad, input, exchanged.data());
  } else if constexpr (std::is_same_v<T, float>) {
    if (!sparse_filter_gradient(back, w.channels, output_grad, input, exchanged.data()))
      return false;
  } else {
    return false;
  }
  // The padding can make NaN of an infinite input, at taps that do not read it.
  std::atomic<bool> is_finite = true;
  parallel_for(w.taps(), 0.7 * static_cast<double>(size), [&](int64_t begin, int64_t end) {
    for (int64_t tap = begin; tap < end; ++tap) {
      transpose_matrix(exchanged.data() + (w.taps() - 1 - tap) * size, w.channels, filters,
                       w.channels, filter_grad + tap * size, filters);
      if (!are_finite(filter_grad + tap * size, size)) is_finite = false;
    }
  });
  return is_finite;
}

}  // namespace

template <class T>
void convolve_input_gradient(const Window& w, int64_t filters, const T* filter,
                             const T* output_grad, T* input_grad) {
  const int64_t patch_size = w.taps() * w.channels;
  if (!is_too_narrow<T>(w, w.channels, filters)) {
    gather_input_gradient(w, filters, filter, output_grad, input_grad);
    // Otherwise the padding has made NaN of a weight, at pixels that the weight does not reach.
    if (starts_finite(w, input_grad) || are_finite(filter, patch_size * filters)) return;
  }
  Workspace<T> weights(patch_size * filters);
  transpose_matrix(filter, filters, patch_size, filters, weights.data(), patch_size);
  spread_patches(w, filters, output_grad, weights.data(), input_grad, {});
}

template <class T>
void convolve_filter_gradient(const Window& w, int64_t filters, const T* input,
                              const T* output_grad, T* filter_grad) {
  if constexpr (std::is_same_v<T, float>) {
    if (sparse_filter_gradient(w, filters, input, output_grad, filter_grad)) return;
  }
  if (has_unit_strides(w) && w.taps() > 1 &&
      exchanged_filter_gradient(w, filters, input, output_grad, filter_grad)) {
    return;
  }
  const PaddedImages<T> images(input, w);
  Product<T> product = images.patches(w);
  std::swap(product.a_rows, product.a_depth);
  product.b = output_grad;
  product.b_depth = product.columns = filters;
  product.c = filter_grad;
  product.c_rows = {product.a_rows.size(), filters};
  multiply(product);
}

#define SUIRO_INSTANTIATE(T)                                                                  \
  template void convolve(const Window&, int64_t, const T*, const T*, T*, const Epilogue<T>&); \
  template void convolve_directly(const Window&, int64_t, const T*, const T*, T*,             \
                                  const Epilogue<T>&);                                        \
  template void convolve_packed(const Window&, int64_t, const T*, const T*, T*,               \
                                const Epilogue<T>&);                                          \
  template void convolve_input_gradient(const Window&, int64_t, const T*, const T*, T*);      \
  template void convolve_filter_gradient(const Window&, int64_t, const T*, const T*, T*);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
