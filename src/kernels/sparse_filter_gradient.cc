// The outputs are cut into regions, and taken a few hundred pixels at a time. Each filter lists its
// pixels whose gradient is not zero. One vector of channels of the inputs then stays in the
// first-level cache, and one filter's taps in registers, while that filter's list is summed.
#include "kernels/sparse_filter_gradient.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/gemm.h"
#include "kernels/gemm_tiles.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse_filter_gradient.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;
using D = hn::ScalableTag<float>;
using V = hn::Vec<D>;

constexpr int64_t kLanes = kLanesOf<D>;
constexpr int kRegisters = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 16 : 32;
/// The most outputs in a group of regions, and along a region's side.
constexpr int64_t kGroupPixels = 256;
constexpr int64_t kRegionSide = 16;
/// The filters that one task takes.
constexpr int64_t kTaskFilters = 32;

/// An output whose gradient is not zero.
struct Term {
  std::int32_t patch;  ///< Where its window starts among the packed inputs.
  float weight;
};

/// Adds `kRows` rows of each term's window, times its weight, to as many rows of taps in `sums`.
template <int kRows, int kTaps>
HWY_INLINE void add_rows(std::span<const Term> terms, const float* packed, int64_t row_step,
                         float* sums, int64_t tap_step) {
  V taps[kRows][kTaps];
  SUIRO_UNROLLED for (int y = 0; y < kRows; ++y) {
    SUIRO_UNROLLED for (int x = 0; x < kTaps; ++x) taps[y][x] = hn::Zero(D());
  }
  for (const Term& term : terms) {
    const V weight = hn::Set(D(), term.weight);
    const float* row = packed + term.patch;
    SUIRO_UNROLLED for (int y = 0; y < kRows; ++y, row += row_step) {
      SUIRO_UNROLLED for (int x = 0; x < kTaps; ++x) {
        taps[y][x] = hn::MulAdd(hn::Load(D(), row + x * kLanes), weight, taps[y][x]);
      }
    }
  }
  SUIRO_UNROLLED for (int y = 0; y < kRows; ++y) {
    SUIRO_UNROLLED for (int x = 0; x < kTaps; ++x, sums += tap_step) {
      hn::Store(hn::Add(hn::Load(D(), sums), taps[y][x]), D(), sums);
    }
  }
}

void add_terms(int64_t taps, std::span<const Term> terms, const float* packed, int64_t row_step,
               float* sums, int64_t tap_step) {
  if (taps == 3) {
    add_rows<3, 3>(terms, packed, row_step, sums, tap_step);
  } else if constexpr (kRegisters > 25) {
    add_rows<5, 5>(terms, packed, row_step, sums, tap_step);
  } else {
    add_rows<3, 5>(terms, packed, row_step, sums, tap_step);
    add_rows<2, 5>(terms, packed + 3 * row_step, row_step, sums + 15 * tap_step, tap_step);
  }
}

/// The outputs of all images, as nearly equal rectangles.
class Regions {
 public:
  explicit Regions(const Window& w)
      : w_(w),
        down_(ceil_div(w.y.output, kRegionSide)),
        across_(ceil_div(w.x.output, kRegionSide)),
        height_(ceil_div(w.y.output, down_)),
        width_(ceil_div(w.x.output, across_)),
        input_height_(height_ - 1 + w.y.taps),
        input_width_(width_ - 1 + w.x.taps) {}

  int64_t count() const { return w_.batch * down_ * across_; }
  int64_t per_group() const { return kGroupPixels / (height_ * width_); }
  int64_t packed_row_step() const { return input_width_ * kLanes; }
  int64_t packed_size() const { return input_height_ * packed_row_step(); }

  /// Copies one vector of channels of the inputs that a region reads. Returns whether all were
  /// finite.
  bool pack(int64_t region, int64_t channel, const float* input, float* packed) const {
    const Corner at = corner(region);
    const int64_t top = w_.y.position(at.y);
    const int64_t left = w_.x.position(at.x);
    const Interval rows = steps_within(top, 1, input_height_, w_.y.input);
    const Interval columns = steps_within(left, 1, input_width_, w_.x.input);
    const int64_t lanes = std::min(kLanes, w_.channels - channel);
    V faults = hn::Zero(D());
    for (int64_t y = 0; y < input_height_; ++y) {
      const Interval inside = y >= rows.begin && y < rows.end ? columns : Interval();
      int64_t from = ((at.image * w_.y.input + top + y) * w_.x.input + left) * w_.channels;
      for (int64_t x = 0; x < input_width_; ++x, from += w_.channels, packed += kLanes) {
        const V pixel = x >= inside.begin && x < inside.end
                            ? load_first(D(), input + (from + channel), lanes)
                            : hn::Zero(D());
        faults = hn::Or(faults, hn::Sub(pixel, pixel));
        hn::Store(pixel, D(), packed);
      }
    }
    return hn::AllTrue(D(), hn::IsFinite(faults));
  }

  /// Lists one filter's terms in a group of regions. `grad` is that filter's first element.
  std::span<const Term> list(Interval group, const float* grad, int64_t filters,
                             Term* terms) const {
    Term* next = terms;
    for (int64_t region = group.begin; region < group.end; ++region) {
      const Corner at = corner(region);
      const int64_t height = std::min(height_, w_.y.output - at.y);
      const int64_t width = std::min(width_, w_.x.output - at.x);
      for (int64_t y = 0; y < height; ++y) {
        const float* row =
            grad + ((at.image * w_.y.output + at.y + y) * w_.x.output + at.x) * filters;
        auto patch = static_cast<std::int32_t>((region - group.begin) * packed_size() +
                                               y * packed_row_step());
        for (int64_t x = 0; x < width; ++x, patch += kLanes) {
          const float weight = row[x * filters];
          *next = {patch, weight};
          next += static_cast<int>((std::bit_cast<std::uint32_t>(weight) << 1) != 0);
        }
      }
    }
    return {terms, next};
  }

 private:
  struct Corner {
    int64_t image;
    int64_t y;
    int64_t x;
  };

  Corner corner(int64_t region) const {
    const int64_t row = region / across_;
    return {row / down_, row % down_ * height_, region % across_ * width_};
  }

  Window w_;
  int64_t down_;
  int64_t across_;
  int64_t height_;
  int64_t width_;
  int64_t input_height_;
  int64_t input_width_;
};

/// Sets the sums of the `chosen` filters over a `slice` of the regions. `sums` is [filters, taps,
/// channels in whole vectors]. Returns whether the inputs were finite.
bool sum_slice(const Window& w, Interval slice, Interval chosen, int64_t filters,
               const float* input, const float* output_grad, float* sums) {
  const Regions regions(w);
  const int64_t tap_step = round_up(w.channels, kLanes);
  const int64_t filter_step = w.taps() * tap_step;
  std::fill_n(sums + chosen.begin * filter_step, chosen.size() * filter_step, 0.0F);
  const Scratch<float> packed(regions.per_group() * regions.packed_size());
  // The lists start in different sets of the cache.
  constexpr int64_t kListStep = kGroupPixels + 8;
  const Scratch<Term> terms(kTaskFilters * kListStep);
  std::span<const Term> lists[kTaskFilters];
  for (int64_t first = slice.begin; first < slice.end; first += regions.per_group()) {
    const Interval group = {first, std::min(slice.end, first + regions.per_group())};
    for (int64_t i = 0; i < chosen.size(); ++i) {
      lists[i] = regions.list(group, output_grad + chosen.begin + i, filters,
                              terms.data() + i * kListStep);
    }
    for (int64_t channel = 0; channel < w.channels; channel += kLanes) {
      for (int64_t i = 0; i < group.size(); ++i) {
        if (!regions.pack(first + i, channel, input, packed.data() + i * regions.packed_size())) {
          return false;
        }
      }
      for (int64_t i = 0; i < chosen.size(); ++i) {
        if (lists[i].empty()) continue;
        add_terms(w.y.taps, lists[i], packed.data(), regions.packed_row_step(),
                  sums + (chosen.begin + i) * filter_step + channel, tap_step);
      }
    }
  }
  return true;
}

/// The share of a gradient that is not zero, among some of its pixels.
double sampled_density(const float* grad, int64_t pixels, int64_t filters) {
  // A prime, so that the samples fall on all parts of the images.
  constexpr int64_t kSamples = 61;
  int64_t found = 0;
  for (int64_t i = 0; i < kSamples; ++i) {
    const float* pixel = grad + pixels * i / kSamples * filters;
    found += std::count_if(pixel, pixel + filters, [](float value) { return value != 0; });
  }
  return static_cast<double>(found) / static_cast<double>(kSamples * filters);
}

/// Compares estimates of vector operations for one output and one filter.
bool pays(const Window& w, int64_t filters, const float* output_grad) {
  const int64_t pixels = w.batch * w.output_pixels();
  const auto dense = static_cast<double>(w.taps() * w.channels) / kLanes;
  const auto per_term = static_cast<double>(w.taps() * ceil_div(w.channels, kLanes));
  const double fixed = 8 + 0.1 * per_term;
  if (pixels < 2 * kGroupPixels || filters < 16 || fixed > 0.6 * dense) return false;
  return fixed + 1.3 * per_term * sampled_density(output_grad, pixels, filters) < 0.9 * dense;
}

}  // namespace

bool sum_sparsely(const Window& w, int64_t filters, const float* input, const float* output_grad,
                  float* filter_grad) {
  if (!pays(w, filters, output_grad)) return false;
  // Each slice of the regions has its own sums. A task is some filters of one slice.
  constexpr int64_t kWantedTasks = 16;
  const Regions regions(w);
  const int64_t parts = ceil_div(filters, kTaskFilters);
  const int64_t slices = std::max<int64_t>(
      1, std::min(kWantedTasks / parts, regions.count() / (4 * regions.per_group())));
  const int64_t tap_step = round_up(w.channels, kLanes);
  const int64_t filter_step = w.taps() * tap_step;
  const int64_t size = checked_product(filters, filter_step);
  const Scratch<float> sums(slices * size);
  const double nanos = 0.005 * static_cast<double>(w.batch * w.output_pixels()) *
                       static_cast<double>(size) / static_cast<double>(slices * parts);
  std::atomic<bool> is_finite = true;
  parallel_for(slices * parts, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end && is_finite; ++task) {
      const int64_t slice = task / parts;
      const int64_t first = task % parts * kTaskFilters;
      if (!sum_slice(w, {regions.count() * slice / slices, regions.count() * (slice + 1) / slices},
                     {first, std::min(filters, first + kTaskFilters)}, filters, input, output_grad,
                     sums.data() + slice * size)) {
        is_finite = false;
      }
    }
  });
  if (!is_finite) return false;

  const double tap_nanos = 0.2 * static_cast<double>(slices * filters * tap_step);
  parallel_for(w.taps(), tap_nanos, [&](int64_t begin, int64_t end) {
    for (int64_t tap = begin; tap < end; ++tap) {
      float* matrix = sums.data() + tap * tap_step;
      for (int64_t f = 0; f < filters && slices > 1; ++f) {
        float* row = matrix + f * filter_step;
        tile_kernels<float>().finish_row(row, slices, size, tap_step, {}, row);
      }
      transpose_matrix(matrix, filter_step, filters, w.channels,
                       filter_grad + tap * w.channels * filters, filters);
    }
  });
  return true;
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(sum_sparsely);

bool sparse_filter_gradient(const Window& w, std::int64_t filters, const float* input,
                            const float* output_grad, float* filter_grad) {
  const auto suits = [&](const WindowAxis& axis) {
    return axis.taps == w.y.taps && axis.dilation == 1 && axis.stride == 1;
  };
  return (w.y.taps == 3 || w.y.taps == 5) && suits(w.y) && suits(w.x) &&
         HWY_DYNAMIC_DISPATCH(sum_sparsely)(w, filters, input, output_grad, filter_grad);
}

}  // namespace suiro::kernels
#endif
