// clang-format off
#include "optimized.h"
// clang-format on

#include "convolve.h"

#include <algorithm>
#include <vector>

#include "stand_in.h"

namespace suiro::cuda::stand_in {
namespace {

constexpr std::int64_t kWindowsAtOnce = 256;

/// The pixel of x that each tap of each window reads, or -1 in the padding.
void find_pixels(const Problem& problem, std::int64_t first, std::int64_t count,
                 std::vector<std::int64_t>& pixels) {
  const auto& [deep, high, wide] = problem.axes;
  const auto place = [](const Axis& axis, std::int64_t output, std::int64_t tap) {
    const std::int64_t at = output % axis.output * axis.stride + tap * axis.dilation - axis.before;
    return at < axis.input ? at : -1;
  };
  pixels.clear();
  for (std::int64_t window = first; window < first + count; ++window) {
    const std::int64_t row = window / wide.output, plane = row / high.output,
                       image = plane / deep.output;
    for (std::int64_t t = 0; t < deep.taps; ++t) {
      for (std::int64_t r = 0; r < high.taps; ++r) {
        for (std::int64_t s = 0; s < wide.taps; ++s) {
          const std::int64_t k = place(deep, plane, t), i = place(high, row, r),
                             j = place(wide, window, s);
          const std::int64_t pixel = ((image * deep.input + k) * high.input + i) * wide.input + j;
          pixels.push_back(k < 0 || i < 0 || j < 0 ? -1 : pixel);
        }
      }
    }
  }
}

template <class T>
void convolve_as(const Problem& problem, void* x_data, void* w_data, void* y_data) {
  std::int64_t inputs = problem.batch, windows = problem.batch, taps = 1;
  for (const Axis& axis : problem.axes) {
    inputs *= axis.input, windows *= axis.output, taps *= axis.taps;
  }
  const std::int64_t channels = problem.channels / problem.groups,
                     filters = problem.filters / problem.groups, depth = taps * channels;
  std::vector<T> storage[3], patches;
  const auto open = [&](Pass writer, void* data, std::int64_t count) {
    const bool is_result = problem.pass == writer;
    require_memory(data, count * (is_result ? sizeof(T) : bytes_of(problem.format)),
                   "an array of a convolution");
    if (is_result) return std::fill_n(static_cast<T*>(data), count, 0) - count;
    return const_cast<T*>(widen(data, count, problem.format, storage[static_cast<int>(writer)]));
  };
  T* const x = open(Pass::kToInput, x_data, inputs * problem.channels);
  T* const w = open(Pass::kToFilter, w_data, problem.filters * depth);
  T* const y = open(Pass::kForward, y_data, windows * problem.filters);

  std::vector<std::int64_t> pixels;
  for (std::int64_t first = 0; first < windows; first += kWindowsAtOnce) {
    const std::int64_t count = std::min(kWindowsAtOnce, windows - first);
    find_pixels(problem, first, count, pixels);
    for (std::int64_t group = 0; group < problem.groups; ++group) {
      T* const own_w = w + group * filters * depth;
      T* const own_y = y + first * problem.filters + group * filters;
      patches.assign(count * depth, 0);
      const auto pair_up = [&](const auto& visit) {
        for (std::int64_t tap = 0; tap < count * taps; ++tap) {
          if (pixels[tap] < 0) continue;
          T* pixel = x + pixels[tap] * problem.channels + group * channels;
          T* patch = patches.data() + tap * channels;
          for (std::int64_t c = 0; c < channels; ++c) visit(pixel[c], patch[c]);
        }
      };
      if (problem.pass == Pass::kToInput) {
        add_product<T>(count, depth, filters, {own_y, problem.filters, 1}, {own_w, depth, 1},
                       patches.data(), depth);
        pair_up([](T& pixel, T& patch) { pixel += patch; });
        continue;
      }
      pair_up([](T& pixel, T& patch) { patch = pixel; });
      if (problem.pass == Pass::kForward) {
        add_product<T>(count, filters, depth, {patches.data(), depth, 1}, {own_w, 1, depth}, own_y,
                       problem.filters);
      } else {
        add_product<T>(filters, depth, count, {own_y, 1, problem.filters},
                       {patches.data(), depth, 1}, own_w, depth);
      }
    }
  }
}

}  // namespace

void convolve(const Problem& problem, void* x, void* w, void* y) {
  (problem.format == Format::kFloat64 ? convolve_as<double> : convolve_as<float>)(problem, x, w, y);
}

}  // namespace suiro::cuda::stand_in
