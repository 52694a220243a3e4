// The kernels of products, convolution, pooling, softmax and batch norm, against naive loops on
// seeded random problems, on every vector target that this machine runs.
#include "suiro/nn.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/batch_norm.h"
#include "kernels/convolution.h"
#include "kernels/gemm.h"
#include "kernels/pooling.h"
#include "kernels/simd_targets.h"
#include "kernels/softmax.h"
#include "kernels/sparse_filter_gradient.h"
#include "kernels/winograd.h"
#include "suiro/array.h"
#include "suiro/linalg.h"
#include "suiro/scope.h"
#include "suiro/session.h"

// This follows simd_targets.h, which chooses the targets.
#include <hwy/targets.h>

namespace suiro::kernels {
namespace {

using std::int64_t;

constexpr double kWinogradError = 1e-5;

template <class T>
using Array = std::vector<T>;

template <class T>
Array<T> unset(int64_t size) {
  return Array<T>(size, std::numeric_limits<T>::quiet_NaN());
}

class NnKernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  int64_t one_of(std::initializer_list<int64_t> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  /// Small whole numbers, whose sums of products are exact in any order.
  template <class T>
  Array<T> whole_numbers(int64_t size) {
    Array<T> values(size);
    for (T& value : values) value = static_cast<T>(between(-3, 3));
    return values;
  }
  /// Winograd's method leaves filters with zeros alone.
  template <class T>
  Array<T> nonzero_numbers(int64_t size) {
    Array<T> values = whole_numbers<T>(size);
    std::replace(values.begin(), values.end(), T(0), T(1));
    return values;
  }
  template <class T>
  Array<T> fractions(int64_t size) {
    Array<T> values(size);
    for (T& value : values) value = static_cast<T>(between(-4000, 4000)) / 999;
    return values;
  }

  WindowAxis random_axis(bool pools) {
    WindowAxis axis = {.input = between(1, 11),
                       .taps = one_of({1, 2, 3, 3, 3, 5}),
                       .stride = one_of({1, 1, 1, 2, 2, 3, 4}),
                       .dilation = pools ? 1 : one_of({1, 1, 1, 2, 3})};
    const int64_t span = (axis.taps - 1) * axis.dilation + 1;
    const int64_t most_padding = pools ? span - 1 : span + 1;
    axis.padding = between(0, most_padding);
    const int64_t padded = axis.input + axis.padding + between(0, most_padding);
    axis.output = std::max<int64_t>(padded - span, 0) / axis.stride + 1;
    return axis;
  }
  Window random_window(bool pools) {
    return {between(1, 2), random_axis(pools), random_axis(pools),
            one_of({1, 2, 3, 8, 16, 19, 35})};
  }

  template <class T>
  void check_gemm(const GemmShape& s, int64_t batch);
  template <class T>
  void check_convolution(const Window& w, int64_t filters, bool is_depthwise, double tolerance = 0);
  template <class T>
  void check_pooling(const Window& w);
  template <class T>
  void check_softmax(int64_t rows, int64_t classes);
  template <class T>
  void check_batch_norm(int64_t rows, int64_t channels);

 private:
  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(EveryTarget, NnKernels,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

template <class T>
void finish_naively(const Epilogue<T>& epilogue, int64_t columns, Array<T>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (epilogue.bias != nullptr) values[i] += epilogue.bias[i % columns];
    if (epilogue.activation != Activation::kNone) values[i] = std::max<T>(values[i], 0);
    if (epilogue.activation == Activation::kRelu6) values[i] = std::min<T>(values[i], 6);
  }
}

template <class T>
void NnKernels::check_gemm(const GemmShape& s, int64_t batch) {
  const Array<T> a = whole_numbers<T>(batch * s.rows * s.depth);
  const Array<T> b = whole_numbers<T>(batch * s.depth * s.columns);
  const Array<T> bias = whole_numbers<T>(s.columns);
  const Epilogue<T> epilogue = {between(0, 1) == 0 ? nullptr : bias.data(),
                                static_cast<Activation>(one_of({0, 0, 0, 1, 2}))};
  Array<T> expected(batch * s.rows * s.columns);
  for (int64_t row = 0; row < batch * s.rows; ++row) {
    const int64_t i = row % s.rows;
    const T* left = a.data() + row / s.rows * s.rows * s.depth;
    const T* right = b.data() + row / s.rows * s.depth * s.columns;
    for (int64_t p = 0; p < s.depth; ++p) {
      for (int64_t j = 0; j < s.columns; ++j) {
        expected[row * s.columns + j] += left[s.transpose_a ? p * s.rows + i : i * s.depth + p] *
                                         right[s.transpose_b ? j * s.depth + p : p * s.columns + j];
      }
    }
  }
  finish_naively(epilogue, s.columns, expected);
  Array<T> actual = unset<T>(batch * s.rows * s.columns);
  gemm(s, a.data(), b.data(), actual.data(), epilogue, {batch});
  ASSERT_TRUE(actual == expected) << batch << " of " << s.rows << "x" << s.depth << "x" << s.columns
                                  << ", transposed " << s.transpose_a << s.transpose_b;
}

TEST_P(NnKernels, ProductsOfEverySizeAndForm) {
  const auto size = [&] {
    return between(0, one_of({1, 4, 20, 70, 300, 3000})) + one_of({0, 1, 1, 1});
  };
  for (int done = 0; done < 400 && !HasFailure();) {
    const GemmShape s = {size(), size(), size(), between(0, 1) == 1, between(0, 1) == 1};
    const int64_t batch = one_of({1, 1, 1, 3});
    if (batch * (s.rows + 2) * (s.columns + 2) * (s.depth + 2) > 1500000) continue;
    ++done % 3 == 0 ? check_gemm<double>(s, batch) : check_gemm<float>(s, batch);
  }
}

TEST_P(NnKernels, ProductsOfSeveralBlocks) {
  for (const bool transposed : {false, true}) {
    check_gemm<float>({410, 290, 270, transposed, transposed}, 1);
    check_gemm<double>({9, 700, 300, false, transposed}, 1);
  }
}

TEST_P(NnKernels, ThreadsDoNotChangeTheBits) {
  for (const GemmShape& s : std::initializer_list<GemmShape>{{203, 67, 300},
                                                             {14, 530, 700},
                                                             {20, 20, 9000, true},
                                                             {30, 300, 600, false, true},
                                                             {900, 1, 700}}) {
    const Array<float> a = fractions<float>(s.rows * s.depth);
    const Array<float> b = fractions<float>(s.depth * s.columns);
    const auto with_threads = [&](int threads) {
      const ComputeScope scope(threads);
      Array<float> c = unset<float>(s.rows * s.columns);
      gemm(s, a.data(), b.data(), c.data());
      return c;
    };
    EXPECT_TRUE(with_threads(1) == with_threads(0)) << s.rows << "x" << s.depth << "x" << s.columns;
  }
}

TEST_P(NnKernels, PackingDoesNotChangeTheBits) {
  for (int i = 0; i < 40 && !HasFailure(); ++i) {
    const GemmShape s = {between(1, i < 36 ? 24 : 300), between(16, 300), between(1, 600),
                         i % 3 == 0, i % 2 == 0};
    if (!allows_packing<float>(s)) continue;
    const Array<float> a = fractions<float>(s.rows * s.depth);
    const Array<float> b = fractions<float>(s.depth * s.columns);
    Array<float> expected = unset<float>(s.rows * s.columns);
    Array<float> actual = expected;
    gemm(s, a.data(), b.data(), expected.data());
    const ComputeScope scope(static_cast<int>(one_of({1, 3, 16})));
    const Scratch<float> packed(packed_size<float>(s));
    pack_right(s, b.data(), packed.data());
    gemm_packed(s, a.data(), packed.data(), actual.data());
    EXPECT_TRUE(actual == expected) << s.rows << "x" << s.depth << "x" << s.columns;
  }
}

TEST_P(NnKernels, LongSumsStayAccurate) {
  constexpr int64_t kDepth = 1 << 19;
  const Array<float> tenths(4 * kDepth, 0.1F);
  const Array<float> ones(4 * kDepth, 1);
  Array<float> c(16);
  gemm({4, 4, kDepth, true}, tenths.data(), ones.data(), c.data());
  EXPECT_NEAR(c[5] / (0.1 * kDepth), 1, 1e-5);
}

TEST_P(NnKernels, ActivationsKeepNaN) {
  const Array<float> a = unset<float>(64);
  const Array<float> b(64);
  Array<float> c(64);
  gemm<float>({8, 8, 8}, a.data(), b.data(), c.data(), {nullptr, Activation::kRelu6});
  EXPECT_TRUE(std::all_of(c.begin(), c.end(), [](float value) { return std::isnan(value); }));
}

/// Calls `visit(output pixel, tap, input pixel)` for each tap inside the image, row by row.
template <class Visit>
void for_each_tap(const Window& w, const Visit& visit) {
  for (int64_t pixel = 0; pixel < w.batch * w.output_pixels(); ++pixel) {
    for (int64_t tap = 0; tap < w.taps(); ++tap) {
      const int64_t y = pixel / w.x.output % w.y.output * w.y.stride +
                        tap / w.x.taps * w.y.dilation - w.y.padding;
      const int64_t x =
          pixel % w.x.output * w.x.stride + tap % w.x.taps * w.x.dilation - w.x.padding;
      if (y < 0 || y >= w.y.input || x < 0 || x >= w.x.input) continue;
      visit(pixel, tap, (pixel / w.output_pixels() * w.y.input + y) * w.x.input + x);
    }
  }
}

/// The greatest error, over the greatest value. Infinite if there is a NaN.
template <class T>
double relative_error(const Array<T>& actual, const Array<T>& expected) {
  double error = 0;
  double scale = 1;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(actual[i])) return std::numeric_limits<double>::infinity();
    error = std::max<double>(error, std::abs(actual[i] - expected[i]));
    scale = std::max<double>(scale, std::abs(expected[i]));
  }
  return error / scale;
}

template <class T>
void NnKernels::check_convolution(const Window& w, int64_t filters, bool is_depthwise,
                                  double tolerance) {
  const int64_t outputs = is_depthwise ? w.channels * filters : filters;
  const Array<T> x = whole_numbers<T>(w.batch * w.input_pixels() * w.channels);
  const Array<T> f = nonzero_numbers<T>(w.taps() * w.channels * filters);
  const Array<T> dy = whole_numbers<T>(w.batch * w.output_pixels() * outputs);
  const Array<T> bias = whole_numbers<T>(outputs);
  const Epilogue<T> epilogue = {bias.data(),
                                static_cast<Activation>(between(0, tolerance == 0 ? 2 : 1))};
  Array<T> y(dy.size());
  Array<T> dx(x.size());
  Array<T> df(f.size());
  for_each_tap(w, [&](int64_t to, int64_t tap, int64_t from) {
    for (int64_t c = 0; c < w.channels; ++c) {
      for (int64_t k = 0; k < filters; ++k) {
        const int64_t in = from * w.channels + c;
        const int64_t out = to * outputs + (is_depthwise ? c * filters : 0) + k;
        const int64_t weight = (tap * w.channels + c) * filters + k;
        y[out] += x[in] * f[weight];
        dx[in] += dy[out] * f[weight];
        df[weight] += x[in] * dy[out];
      }
    }
  });
  finish_naively(epilogue, outputs, y);

  Array<T> actual = unset<T>(std::ssize(y));
  (is_depthwise ? depthwise<T> : convolve<T>)(w, filters, x.data(), f.data(), actual.data(),
                                              epilogue);
  EXPECT_LE(relative_error(actual, y), tolerance);
  actual = unset<T>(std::ssize(x));
  (is_depthwise ? depthwise_input_gradient<T>
                : convolve_input_gradient<T>)(w, filters, f.data(), dy.data(), actual.data());
  EXPECT_LE(relative_error(actual, dx), tolerance);
  actual = unset<T>(std::ssize(f));
  (is_depthwise ? depthwise_filter_gradient<T>
                : convolve_filter_gradient<T>)(w, filters, x.data(), dy.data(), actual.data());
  EXPECT_LE(relative_error(actual, df), tolerance);
}

TEST_P(NnKernels, ConvolutionAndItsGradients) {
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Window w = random_window(false);
    const int64_t filters = one_of({1, 3, 10, 16, 33});
    i % 3 == 0 ? check_convolution<double>(w, filters, false)
               : check_convolution<float>(w, filters, false,
                                          filters < 16 || w.channels < 16 ? 0 : kWinogradError);
  }
  const WindowAxis wide = {40, 40, 3, 1, 1, 1};
  check_convolution<float>({3, wide, wide, 3}, 20, false);
  check_convolution<float>({2, wide, wide, 20}, 2, false);
  // A filter as wide as a sentence's embeddings, and a long one that overlaps itself and the edges.
  check_convolution<float>({2, {9, 7, 3}, {50, 1, 50}, 1}, 20, false);
  check_convolution<double>({2, {5, 5, 3, 1, 1, 1}, {31, 16, 13, 2, 1, 6}, 2}, 20, false);
  const WindowAxis narrow = {15, 15, 3, 1, 1, 1};
  check_convolution<double>({2, narrow, narrow, 40}, 70, false);
}

TEST_P(NnKernels, WinogradConvolutionAndItsGradients) {
  for (int i = 0; i < 8 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const int64_t taps = i % 2 == 0 ? 3 : 5;
    const auto axis = [&] {
      const int64_t input = between(14, 22);
      const int64_t padding = between(0, taps);
      return WindowAxis{input, input + padding + between(0, 2) - taps + 1, taps, 1, 1, padding};
    };
    const Window w = {i < 2 ? 9 : 2, axis(), axis(), i < 2 ? 32 : one_of({32, 43, 48})};
    check_convolution<float>(w, i < 2 ? 32 : one_of({32, 35, 64}), false, kWinogradError);
  }
}

TEST_P(NnKernels, AnInfinityReachesOnlyItsOwnOutputs) {
  constexpr int64_t kChannels = 32;
  const WindowAxis axis = {24, 24, 3, 1, 1, 1};
  const Window w = {2, axis, axis, kChannels};
  Array<float> x(w.batch * w.input_pixels() * kChannels, 1);
  const Array<float> f(w.taps() * kChannels * kChannels, 1);
  Array<float> y(x.size());
  ASSERT_TRUE(winograd_convolve(w, kChannels, x.data(), f.data(), y.data(), {}));
  x[(5 * axis.input + 6) * kChannels] = std::numeric_limits<float>::infinity();
  convolve<float>(w, kChannels, x.data(), f.data(), y.data());
  EXPECT_EQ(std::count_if(y.begin(), y.end(), [](float v) { return std::isinf(v); }),
            w.taps() * kChannels);
  EXPECT_TRUE(std::none_of(y.begin(), y.end(), [](float v) { return std::isnan(v); }));
}

TEST_P(NnKernels, APixelChangesNoBitOutsideItsWindows) {
  constexpr int64_t kChannels = 64;
  for (const int64_t taps : {3, 5}) {
    const WindowAxis axis = {17, 17, taps, 1, 1, taps / 2};
    const Window w = {2, axis, axis, kChannels};
    const Array<float> x = fractions<float>(w.batch * w.input_pixels() * kChannels);
    Array<float> f = fractions<float>(w.taps() * kChannels * kChannels);
    std::replace(f.begin(), f.end(), 0.0F, 1.0F);
    Array<float> before(x.size());
    ASSERT_TRUE(winograd_convolve(w, kChannels, x.data(), f.data(), before.data(), {}));
    for (const float value : {-1e9F, std::numeric_limits<float>::infinity()}) {
      const int64_t pixel = between(0, w.input_pixels() - 1);
      Array<float> marked = x;
      marked[pixel * kChannels] = value;
      Array<float> after(x.size());
      convolve<float>(w, kChannels, marked.data(), f.data(), after.data());
      for_each_tap(w, [&](int64_t to, int64_t /*tap*/, int64_t from) {
        if (from != pixel) return;
        std::copy_n(&before[to * kChannels], kChannels, &after[to * kChannels]);
      });
      EXPECT_TRUE(after == before) << taps << " taps, " << value << " at " << pixel;
    }
    f.back() = 0;
    EXPECT_FALSE(winograd_convolve(w, kChannels, x.data(), f.data(), before.data(), {}));
  }
}

TEST_P(NnKernels, SparseFilterGradient) {
  for (int i = 0; i < 6 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const int64_t taps = i % 2 == 0 ? 3 : 5;
    const auto axis = [&] {
      const int64_t input = i < 2 ? between(6, 8) : between(15, 36);
      const int64_t padding = between(0, taps);
      return WindowAxis{input, input + padding + between(0, 2) - taps + 1, taps, 1, 1, padding};
    };
    const Window w = {i < 2 ? 150 : 5, axis(), axis(), one_of({32, 45})};
    const int64_t filters = one_of({16, 35});
    Array<float> x = whole_numbers<float>(w.batch * w.input_pixels() * w.channels);
    Array<float> dy = whole_numbers<float>(w.batch * w.output_pixels() * filters);
    for (float& value : dy) value *= static_cast<float>(between(0, 15) == 0);
    Array<float> expected(w.taps() * w.channels * filters);
    for_each_tap(w, [&](int64_t to, int64_t tap, int64_t from) {
      for (int64_t k = 0; k < filters; ++k) {
        const float weight = dy[to * filters + k];
        for (int64_t c = 0; c < w.channels && weight != 0; ++c) {
          expected[(tap * w.channels + c) * filters + k] += x[from * w.channels + c] * weight;
        }
      }
    });
    Array<float> actual = unset<float>(std::ssize(expected));
    ASSERT_TRUE(sparse_filter_gradient(w, filters, x.data(), dy.data(), actual.data()));
    EXPECT_TRUE(actual == expected);
    x[0] = std::numeric_limits<float>::infinity();
    EXPECT_FALSE(sparse_filter_gradient(w, filters, x.data(), dy.data(), actual.data()));
  }
}

TEST_P(NnKernels, DepthwiseConvolutionAndItsGradients) {
  for (int i = 0; i < 600 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const Window w = random_window(false);
    const int64_t multiplier = one_of({1, 1, 1, 3});
    i % 3 == 0 ? check_convolution<double>(w, multiplier, true)
               : check_convolution<float>(w, multiplier, true);
  }
}

template <class T>
void expect_near(const Array<T>& actual, const Array<double>& expected, double units = 16) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double bound =
        units * std::numeric_limits<T>::epsilon() * std::max(1.0, std::abs(expected[i]));
    ASSERT_NEAR(actual[i], expected[i], bound) << "element " << i;
  }
}

template <class T>
void NnKernels::check_pooling(const Window& w) {
  const Array<T> x = whole_numbers<T>(w.batch * w.input_pixels() * w.channels);
  const Array<T> like_x = whole_numbers<T>(std::ssize(x));
  const Array<T> dy = whole_numbers<T>(w.batch * w.output_pixels() * w.channels);
  Array<int64_t> places(dy.size(), -1);
  Array<double> counts(dy.size());
  const auto for_each_link = [&](const auto& visit) {
    for_each_tap(w, [&](int64_t to, int64_t /*tap*/, int64_t from) {
      for (int64_t c = 0; c < w.channels; ++c) visit(to * w.channels + c, from * w.channels + c);
    });
  };
  for_each_link([&](int64_t out, int64_t in) {
    if (places[out] < 0 || x[in] > x[places[out]]) places[out] = in;
    ++counts[out];
  });
  Array<double> max(dy.size());
  Array<double> at_max(dy.size());
  Array<double> average(dy.size());
  Array<double> max_gradient(x.size());
  Array<double> average_gradient(x.size());
  for_each_link([&](int64_t out, int64_t in) {
    average[out] += x[in] / counts[out];
    average_gradient[in] += dy[out] / counts[out];
    if (in != places[out]) return;
    max[out] = x[in];
    at_max[out] = like_x[in];
    max_gradient[in] += dy[out];
  });
  const auto check = [&](Pooling pooling, const T* values, const Array<double>& expected) {
    Array<T> actual = unset<T>(std::ssize(expected));
    pool(pooling, w, x.data(), values, actual.data());
    expect_near(actual, expected);
  };
  check(Pooling::kMax, nullptr, max);
  check(Pooling::kAverage, nullptr, average);
  check(Pooling::kAtMax, like_x.data(), at_max);
  check(Pooling::kMaxGradient, dy.data(), max_gradient);
  check(Pooling::kAverageGradient, dy.data(), average_gradient);
}

TEST_P(NnKernels, PoolingAndItsGradients) {
  for (int i = 0; i < 200 && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    i % 3 == 0 ? check_pooling<double>(random_window(true))
               : check_pooling<float>(random_window(true));
  }
  const WindowAxis halving = {7, 4, 2, 2};
  check_pooling<float>({3, halving, halving, 32});
}

template <class T>
void NnKernels::check_softmax(int64_t rows, int64_t classes) {
  const Array<T> logits = fractions<T>(rows * classes);
  Array<int64_t> indices(rows);
  Array<T> one_hot(logits.size());
  Array<double> logarithms(logits.size());
  Array<double> probabilities(logits.size());
  Array<double> losses(rows);
  for (int64_t row = 0; row < rows; ++row) {
    long double sum = 0;
    for (int64_t i = row * classes; i < (row + 1) * classes; ++i)
      sum += std::exp(double{logits[i]});
    for (int64_t i = row * classes; i < (row + 1) * classes; ++i) {
      logarithms[i] = static_cast<double>(logits[i] - std::log(sum));
      probabilities[i] = std::exp(logarithms[i]);
    }
    indices[row] = between(0, classes - 1);
    one_hot[row * classes + indices[row]] = 1;
    losses[row] = -logarithms[row * classes + indices[row]];
  }
  for (const bool takes_logarithm : {false, true}) {
    Array<T> in_place = logits;
    softmax<T>({rows, classes, in_place.data(), in_place.data(), takes_logarithm});
    expect_near(in_place, takes_logarithm ? logarithms : probabilities);
  }
  for (int64_t row = 0; row < rows; ++row) probabilities[row * classes + indices[row]] -= 1;
  for (const bool is_dense : {false, true}) {
    Array<T> out = unset<T>(rows * classes);
    Array<T> actual = unset<T>(rows);
    softmax<T>({rows, classes, logits.data(), out.data(), false,
                is_dense ? one_hot.data() : nullptr, is_dense ? nullptr : indices.data(),
                actual.data()});
    expect_near(out, probabilities);
    expect_near(actual, losses);
  }
}

TEST_P(NnKernels, SoftmaxAndItsLosses) {
  for (const int64_t classes : {1, 2, 8, 10, 16, 33, 300, 5000}) {
    check_softmax<float>(classes < 100 ? 37 : 7, classes);
    check_softmax<double>(3, classes);
  }
}

template <class T>
void NnKernels::check_batch_norm(int64_t rows, int64_t channels) {
  const Array<T> x = whole_numbers<T>(rows * channels);
  const Array<T> other = whole_numbers<T>(rows * channels);
  const Array<T> per_channel = whole_numbers<T>(4 * channels);
  const T* mean = per_channel.data();
  const Rescaling<T> by = {mean + channels, mean + 2 * channels, other.data(), mean + 3 * channels};
  Array<T> squares(channels);
  Array<T> products(channels);
  Array<T> rescaled(x.size());
  for (int64_t i = 0; i < rows * channels; ++i) {
    const int64_t c = i % channels;
    squares[c] += (x[i] - mean[c]) * (x[i] - mean[c]);
    products[c] += (x[i] - mean[c]) * other[i];
    rescaled[i] = (x[i] - mean[c]) * by.scale[c] + by.offset[c] + other[i] * by.other_scale[c];
  }
  const Centered<T> centered = {rows, channels, x.data(), mean};
  Array<T> actual = unset<T>(channels);
  sum_centered<T>(centered, nullptr, actual.data());
  EXPECT_TRUE(actual == squares);
  sum_centered(centered, other.data(), actual.data());
  EXPECT_TRUE(actual == products);
  actual = unset<T>(rows * channels);
  rescale(centered, by, actual.data());
  EXPECT_TRUE(actual == rescaled);
}

TEST_P(NnKernels, BatchNormPasses) {
  for (const int64_t channels : {1, 7, 16, 45}) {
    check_batch_norm<float>(between(1, 500), channels);
    check_batch_norm<double>(between(1, 100), channels);
  }
}

TEST(NnFunctions, BuildASmallNetwork) {
  const Graph graph;
  const GraphScope scope(graph);
  const Output features = max_pool(conv2d(ones({1, 4, 4, 1}), ones({3, 3, 1, 2})), 2);
  EXPECT_EQ(features.shape(), Shape({1, 2, 2, 2}));
  const Output sums = matmul(reshape(features, {1, 8}), ones({2, 8}), {.transpose_b = true});
  const Output strided = conv1d(ones({1, 5, 1}), ones({2, 1, 1}), {.strides = 2});
  const Output spread =
      conv2d_transpose(ones({1, 1, 1, 1}), ones({2, 2, 1, 1}), {1, 2, 2, 1}, {.strides = 2});
  const Output means = avg_pool(spread, {1, 2}, {.strides = 1, .padding = Padding::kValid});

  Session session(graph);
  EXPECT_EQ(session.run(sums).to_vector<float>(), Array<float>({72, 72}));
  EXPECT_EQ(session.run(suiro::softmax(sums)).to_vector<float>(), Array<float>({0.5, 0.5}));
  EXPECT_EQ(session.run(strided).to_vector<float>(), Array<float>({2, 2, 1}));
  EXPECT_EQ(session.run(means).to_vector<float>(), Array<float>({1, 1}));
}

}  // namespace
}  // namespace suiro::kernels
