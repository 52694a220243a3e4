#include "kernels/resize.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "kernels/resize_rows.h"
#include "kernels/workspace.h"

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
void write_weighted_rows(const Resize& p, const T* old_images, T* new_images) {
  const int64_t old_line = p.columns.old_size * p.channels;
  const int64_t line = p.columns.new_size * p.channels;
  const auto channels = static_cast<double>(p.channels);
  const double nanos = 0.1 * static_cast<double>(std::ssize(p.rows.taps) * old_line) /
                           static_cast<double>(p.rows.new_size) +
                       static_cast<double>(p.columns.taps.size()) * (0.5 + 0.05 * channels);
  parallel_for(p.images * p.rows.new_size, nanos, [&](int64_t first, int64_t last) {
    Workspace<T> space(old_line + kRowSlack);
    std::fill_n(space.data() + old_line, kRowSlack, 0);
    for (int64_t row = first; row < last; ++row) {
      weighted_row(p, old_images + row / p.rows.new_size * p.rows.old_size * old_line,
                   row % p.rows.new_size, space.data(), new_images + row * line);
    }
  });
}

void write_bilinear_rows(const Resize& p, const void* old_images, bool has_bytes,
                         float* new_images) {
  const auto between = [](std::span<const Taps::Tap> two, int64_t first, int64_t stride) {
    return Between{first + two[0].source * stride, first + two[1].source * stride, two[1].weight};
  };
  std::vector<Between> columns(p.columns.new_size);
  for (int64_t x = 0; x < p.columns.new_size; ++x)
    columns[x] = between(p.columns.of(x), 0, p.channels);
  const BilinearRow each{columns, p.channels, p.columns.old_size * p.channels};
  const int64_t line = p.columns.new_size * p.channels;
  const double nanos = static_cast<double>(p.columns.new_size) + 0.2 * static_cast<double>(line);
  parallel_for(p.images * p.rows.new_size, nanos, [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      const int64_t image = row / p.rows.new_size * p.rows.old_size * each.line;
      bilinear_row(each, old_images, has_bytes,
                   between(p.rows.of(row % p.rows.new_size), image, each.line),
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
  common_count = method == Resampling::kNearest    ? 1
                 : method == Resampling::kBilinear ? 2
                 : method == Resampling::kBicubic  ? 4
                                                   : 0;
  taps.reserve(common_count > 0 ? common_count * new_size : old_size + new_size);
  starts.reserve(new_size + 1);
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
  result.common_count = 0;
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
  if (p.method == Resampling::kBilinear)
    return write_bilinear_rows(p, old_images, false, new_images);
  write_weighted_rows(p, old_images, new_images);
}

void resize(const Resize& p, const std::uint8_t* old_images, float* new_images) {
  write_bilinear_rows(p, old_images, true, new_images);
}

void pick_pixels(const void* row, int64_t line, std::span<const int64_t> offsets, int64_t size,
                 void* out) {
  // A small pixel is copied with what follows it, which the next then overwrites.
  constexpr int64_t kWhole = 16;
  const auto* from = static_cast<const char*>(row);
  auto* to = static_cast<char*>(out);
  const int64_t last_whole = size <= kWhole ? line - kWhole : -1;
  int64_t room = std::ssize(offsets) * size;
  for (const int64_t offset : offsets) {
    if (offset <= last_whole && room >= kWhole) {
      std::memcpy(to, from + offset, kWhole);
    } else {
      std::memcpy(to, from + offset, size);
    }
    to += size;
    room -= size;
  }
}

void resize_nearest(const Resize& p, const void* old_images, int64_t size, void* new_images) {
  const int64_t pixel = p.channels * size;
  const int64_t old_line = p.columns.old_size * pixel;
  const int64_t line = p.columns.new_size * pixel;
  std::vector<int64_t> offsets(p.columns.new_size);
  for (int64_t x = 0; x < p.columns.new_size; ++x) offsets[x] = p.columns.taps[x].source * pixel;
  const double nanos = 0.5 * static_cast<double>(offsets.size()) + 0.05 * static_cast<double>(line);
  parallel_for(p.images * p.rows.new_size, nanos, [&](int64_t first, int64_t last) {
    for (int64_t row = first, previous = -1; row < last; ++row) {
      const int64_t source =
          row / p.rows.new_size * p.rows.old_size + p.rows.taps[row % p.rows.new_size].source;
      char* out = static_cast<char*>(new_images) + row * line;
      if (std::exchange(previous, source) == source) {
        std::memcpy(out, out - line, line);
      } else {
        pick_pixels(static_cast<const char*>(old_images) + source * old_line, old_line, offsets,
                    pixel, out);
      }
    }
  });
}

template <class T>
void resize_backward(const Resize& p, const T* new_images, T* old_images) {
  const Resize back = {p.method, p.images, p.rows.transposed(), p.columns.transposed(), p.channels};
  write_weighted_rows(back, new_images, old_images);
}

template void resize_backward(const Resize&, const float*, float*);
template void resize_backward(const Resize&, const double*, double*);

}  // namespace suiro::kernels
