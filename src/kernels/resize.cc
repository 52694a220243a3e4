#include "kernels/resize.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "kernels/resize_rows.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Keys' cubic convolution kernel, for a distance below 2.
float cubic(float distance, double a) {
  const double x = distance;
  return static_cast<float>(x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1
                                   : ((a * x - 5 * a) * x + 8 * a) * x - 4 * a);
}

/// TensorFlow rounds the position to a 1024th. With half-pixel centres it also has another
/// kernel, and leaves out the pixels beyond an edge rather than repeating the last.
void add_cubic_taps(std::vector<Taps::Tap>& taps, float position, int64_t size, bool half_pixel) {
  const float whole = std::floor(position);
  const float fraction = std::rint((position - whole) * 1024) / 1024;
  float sum = 0;
  for (int offset = -1; offset <= 2; ++offset) {
    const int64_t source = static_cast<int64_t>(whole) + offset;
    const float distance = std::abs(fraction - static_cast<float>(offset));
    const bool is_dropped = half_pixel && (source < 0 || source >= size);
    taps.push_back({source, is_dropped ? 0 : cubic(distance, half_pixel ? -0.5 : -0.75)});
    sum += taps.back().weight;
  }
  for (auto tap = taps.end() - 4; half_pixel && tap != taps.end(); ++tap) tap->weight /= sum;
}

void add_area_taps(std::vector<Taps::Tap>& taps, float index, float scale) {
  const float begin = index * scale;
  const float end = (index + 1) * scale;
  if (scale == 0) return taps.push_back({0, 1});
  for (auto source = static_cast<int64_t>(begin); static_cast<float>(source) < end; ++source) {
    const auto edge = static_cast<float>(source);
    taps.push_back({source, (std::min(edge + 1, end) - std::max(edge, begin)) / scale});
  }
}

template <class T>
void write_rows(const Resize& p, decltype(&weighted_row<T>) write_row, const T* old_images,
                T* new_images) {
  const int64_t old_area = p.rows.old_size * p.columns.old_size * p.channels;
  const int64_t line = p.columns.new_size * p.channels;
  const double taps_a_row = static_cast<double>(p.rows.taps.size()) /
                            static_cast<double>(p.rows.new_size) *
                            static_cast<double>(p.columns.taps.size());
  const double nanos = taps_a_row * (1 + 0.05 * static_cast<double>(p.channels));
  parallel_for(p.images * p.rows.new_size, nanos, [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      write_row(p, old_images + row / p.rows.new_size * old_area, row % p.rows.new_size,
                new_images + row * line);
    }
  });
}

}  // namespace

Taps::Taps(Resampling method, int64_t old_size, int64_t new_size, bool align_corners,
           bool half_pixel_centers)
    : old_size(old_size), new_size(new_size), starts{0} {
  const int64_t inset = align_corners && new_size > 1 ? 1 : 0;
  const float scale = static_cast<float>(old_size - inset) / static_cast<float>(new_size - inset);
  const float shift = half_pixel_centers ? 0.5F : 0;
  for (int64_t i = 0; i < new_size; ++i) {
    const float center = (static_cast<float>(i) + shift) * scale;
    const float position = center - shift;
    if (method == Resampling::kNearest) {
      taps.push_back({static_cast<int64_t>(align_corners ? std::round(center) : center), 1});
    } else if (method == Resampling::kBilinear) {
      const float whole = std::floor(position);
      taps.push_back({static_cast<int64_t>(whole), 1 - (position - whole)});
      taps.push_back({static_cast<int64_t>(std::ceil(position)), position - whole});
    } else if (method == Resampling::kBicubic) {
      add_cubic_taps(taps, position, old_size, half_pixel_centers);
    } else {
      add_area_taps(taps, static_cast<float>(i), scale);
    }
    starts.push_back(std::ssize(taps));
  }
  for (Tap& tap : taps) tap.source = std::clamp<int64_t>(tap.source, 0, old_size - 1);
}

Taps Taps::transposed() const {
  Taps result = *this;
  std::swap(result.old_size, result.new_size);
  result.starts.assign(old_size + 1, 0);
  for (const Tap& tap : taps) ++result.starts[tap.source + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<int64_t> next = result.starts;
  for (int64_t i = 0; i < new_size; ++i) {
    for (const Tap& tap : of(i)) result.taps[next[tap.source]++] = {i, tap.weight};
  }
  return result;
}

void resize(const Resize& p, const float* old_images, float* new_images) {
  write_rows(p, p.method == Resampling::kBilinear ? bilinear_row : weighted_row<float>, old_images,
             new_images);
}

template <class T>
void resize_backward(const Resize& p, const T* new_images, T* old_images) {
  const Resize back = {p.method, p.images, p.rows.transposed(), p.columns.transposed(), p.channels};
  write_rows(back, weighted_row<T>, new_images, old_images);
}

template void resize_backward(const Resize&, const float*, float*);
template void resize_backward(const Resize&, const double*, double*);

}  // namespace suiro::kernels
