#include "kernels/morphology.h"

#include <algorithm>
#include <limits>

#include "core/memory.h"
#include "core/parallel.h"
#include "kernels/for_type.h"
#include "kernels/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/morphology.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/row_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

/// Rows of outputs are numbered through the whole batch. The gradients add to `out`.
template <Morphology kPass, class T>
void dilate_rows(const Window w, Interval rows, const T* input, const T* filter, const T* grad,
                 T* out) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> indices;
  using Index = hn::TFromD<decltype(indices)>;
  constexpr int64_t kLanes = kLanesOf<hn::ScalableTag<T>>;
  const int64_t row_step = w.y.dilation * w.x.input * w.channels;
  const int64_t column_step = w.x.dilation * w.channels;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const Interval ys = w.y.taps_inside(row % w.y.output);
    const int64_t line = row / w.y.output * w.y.input + w.y.position(row % w.y.output);
    for (int64_t x = 0; x < w.x.output; ++x) {
      const Interval xs = w.x.taps_inside(x);
      for (int64_t c = 0; c < w.channels; c += kLanes) {
        const int64_t lanes = std::min(kLanes, w.channels - c);
        const int64_t corner = (line * w.x.input + w.x.position(x)) * w.channels + c;
        const int64_t at = (row * w.x.output + x) * w.channels + c;
        auto best = hn::Set(d, std::numeric_limits<T>::lowest());
        auto best_y = hn::Set(indices, -1);
        auto best_x = best_y;
        for (int64_t i = ys.begin; i < ys.end; ++i) {
          for (int64_t j = xs.begin; j < xs.end; ++j) {
            const auto sum =
                hn::Add(load_first(d, input + (corner + i * row_step + j * column_step), lanes),
                        load_first(d, filter + (i * w.x.taps + j) * w.channels + c, lanes));
            const auto wins = hn::Gt(sum, best);
            best = hn::IfThenElse(wins, sum, best);
            if constexpr (kPass != Morphology::kForward) {
              const auto moves = hn::RebindMask(indices, wins);
              best_y = hn::IfThenElse(moves, hn::Set(indices, static_cast<Index>(i)), best_y);
              best_x = hn::IfThenElse(moves, hn::Set(indices, static_cast<Index>(j)), best_x);
            }
          }
        }
        if constexpr (kPass == Morphology::kForward) {
          store_first(best, d, out + at, lanes);
          continue;
        }
        Index is[kLanes];
        Index js[kLanes];
        hn::StoreU(best_y, indices, is);
        hn::StoreU(best_x, indices, js);
        for (int64_t lane = 0; lane < lanes; ++lane) {
          if (is[lane] < 0) continue;
          const int64_t place = kPass == Morphology::kInputGradient
                                    ? corner + is[lane] * row_step + js[lane] * column_step
                                    : (is[lane] * w.x.taps + js[lane]) * w.channels + c;
          out[place + lane] += grad[at + lane];
        }
      }
    }
  }
}

template <class T>
auto rows_for(Morphology pass) {
  using enum Morphology;
  return pass == kForward         ? dilate_rows<kForward, T>
         : pass == kInputGradient ? dilate_rows<kInputGradient, T>
                                  : dilate_rows<kFilterGradient, T>;
}

}  // namespace

auto dilate_floats(Morphology pass) { return rows_for<float>(pass); }
auto dilate_doubles(Morphology pass) { return rows_for<double>(pass); }

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(dilate_floats);
HWY_EXPORT(dilate_doubles);

template <class T>
void dilate(Morphology pass, const Window& w, const T* input, const T* filter, const T* output_grad,
            T* out) {
  using std::int64_t;
  const auto dilate_rows =
      for_type<T>(HWY_DYNAMIC_DISPATCH(dilate_floats), HWY_DYNAMIC_DISPATCH(dilate_doubles))(pass);
  const int64_t rows = w.batch * w.y.output;
  const double nanos =
      0.15 * static_cast<double>(w.x.output * (w.channels + 8)) * static_cast<double>(w.taps());
  if (pass == Morphology::kForward) {
    return parallel_for(rows, nanos, [&](int64_t begin, int64_t end) {
      dilate_rows(w, {begin, end}, input, filter, nullptr, out);
    });
  }
  if (pass == Morphology::kInputGradient) {
    const int64_t size = w.input_pixels() * w.channels;
    return parallel_for(
        w.batch, nanos * static_cast<double>(w.y.output), [&](int64_t begin, int64_t end) {
          std::fill(out + begin * size, out + end * size, T(0));
          dilate_rows(w, {begin * w.y.output, end * w.y.output}, input, filter, output_grad, out);
        });
  }
  const int64_t size = w.taps() * w.channels;
  const int64_t stride = round_up(size, kAlignment / sizeof(T));
  const int64_t parts = std::clamp<int64_t>(rows / 8, 1, 32);
  const Scratch<T> sums(parts * stride);
  parallel_tasks(parts, nanos * static_cast<double>(rows) / static_cast<double>(parts),
                 [&](int64_t part) {
                   std::fill_n(&sums[part * stride], size, T(0));
                   dilate_rows(w, {rows * part / parts, rows * (part + 1) / parts}, input, filter,
                               output_grad, &sums[part * stride]);
                 });
  std::copy_n(sums.data(), size, out);
  for (int64_t part = 1; part < parts; ++part) {
    for (int64_t i = 0; i < size; ++i) out[i] += sums[part * stride + i];
  }
}

template void dilate(Morphology, const Window&, const float*, const float*, const float*, float*);
template void dilate(Morphology, const Window&, const double*, const double*, const double*,
                     double*);

}  // namespace suiro::kernels
#endif
