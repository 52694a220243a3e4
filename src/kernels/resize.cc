#include "kernels/resize.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parallel.h"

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

std::span<const Taps::Tap> taps_of(const Taps& axis, int64_t i) {
  return {axis.taps.data() + axis.starts[i], axis.taps.data() + axis.starts[i + 1]};
}

/// Interpolates by differences, so that an even area keeps exactly its value.
void bilinear_row(const Resize& p, const float* image, int64_t y, float* out) {
  const int64_t line = p.columns.old_size * p.channels;
  const auto rows = taps_of(p.rows, y);
  const float* upper = image + rows[0].source * line;
  const float* lower = image + rows[1].source * line;
  const float down = rows[1].weight;
  for (int64_t x = 0; x < p.columns.new_size; ++x, out += p.channels) {
    const auto columns = taps_of(p.columns, x);
    const int64_t left = columns[0].source * p.channels;
    const int64_t right = columns[1].source * p.channels;
    const float across = columns[1].weight;
    for (int64_t c = 0; c < p.channels; ++c) {
      const float top = upper[left + c] + (upper[right + c] - upper[left + c]) * across;
      const float bottom = lower[left + c] + (lower[right + c] - lower[left + c]) * across;
      out[c] = top + (bottom - top) * down;
    }
  }
}

/// Calls `visit(old_offset, new_offset, weight)` for each pixel that feeds one in new row `y`.
template <class Visit>
void for_each_tap(const Resize& p, int64_t y, const Visit& visit) {
  for (const Taps::Tap& row : taps_of(p.rows, y)) {
    for (int64_t x = 0; x < p.columns.new_size; ++x) {
      for (const Taps::Tap& column : taps_of(p.columns, x)) {
        visit((row.source * p.columns.old_size + column.source) * p.channels, x * p.channels,
              row.weight * column.weight);
      }
    }
  }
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

void resize(const Resize& p, const float* old_images, float* new_images) {
  const int64_t old_area = p.rows.old_size * p.columns.old_size * p.channels;
  const int64_t line = p.columns.new_size * p.channels;
  const auto resize_rows = [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      const float* image = old_images + row / p.rows.new_size * old_area;
      float* out = new_images + row * line;
      if (p.method == Resampling::kBilinear) {
        bilinear_row(p, image, row % p.rows.new_size, out);
        continue;
      }
      std::fill_n(out, line, 0.0F);
      for_each_tap(p, row % p.rows.new_size, [&](int64_t from, int64_t to, float weight) {
        for (int64_t c = 0; c < p.channels; ++c) out[to + c] += weight * image[from + c];
      });
    }
  };
  parallel_for(p.images * p.rows.new_size, 2.0 * static_cast<double>(line), resize_rows);
}

template <class T>
void resize_backward(const Resize& p, const T* new_images, T* old_images) {
  const int64_t old_area = p.rows.old_size * p.columns.old_size * p.channels;
  const int64_t line = p.columns.new_size * p.channels;
  parallel_tasks(p.images, 2.0 * static_cast<double>(line * p.rows.new_size), [&](int64_t i) {
    T* image = old_images + i * old_area;
    std::fill_n(image, old_area, T{0});
    for (int64_t y = 0; y < p.rows.new_size; ++y) {
      const T* row = new_images + (i * p.rows.new_size + y) * line;
      for_each_tap(p, y, [&](int64_t to, int64_t from, float weight) {
        for (int64_t c = 0; c < p.channels; ++c) image[to + c] += weight * row[from + c];
      });
    }
  });
}

template void resize_backward(const Resize&, const float*, float*);
template void resize_backward(const Resize&, const double*, double*);

}  // namespace suiro::kernels
