// The geometry of a window that slides over NHWC images, for convolution and pooling.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "kernels/interval.h"

namespace suiro::kernels {

/// Those i in [0, count) for which `first + i * step` is in [0, limit).
inline Interval steps_within(std::int64_t first, std::int64_t step, std::int64_t count,
                             std::int64_t limit) {
  if (first >= 0 && first + (count - 1) * step < limit) return {0, count};
  const auto steps_to = [&](std::int64_t bound) {
    const std::int64_t distance = std::max<std::int64_t>(bound - first, 0);
    return std::min(count, step == 1 ? distance : (distance + step - 1) / step);
  };
  return {steps_to(0), steps_to(limit)};
}

/// Along one axis, tap t of output o reads input `o * stride + t * dilation - padding`.
struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding = 0;

  std::int64_t position(std::int64_t o, std::int64_t tap = 0) const {
    return o * stride + tap * dilation - padding;
  }
  /// The taps of output `o` that fall inside the input.
  Interval taps_inside(std::int64_t o) const {
    return steps_within(position(o), dilation, taps, input);
  }
  /// The outputs for which `tap` falls inside the input.
  Interval outputs_inside(std::int64_t tap) const {
    return steps_within(position(0, tap), stride, output, input);
  }
  /// The input and the padding that is read around it.
  Interval reach() const { return {position(0), position(output - 1, taps - 1) + 1}; }
  /// With a stride of 1, the axis that links the same positions from outputs to inputs, its taps
  /// in reverse order.
  WindowAxis reversed() const {
    return {output, input, taps, 1, dilation, (taps - 1) * dilation - padding};
  }
};

struct Window {
  std::int64_t batch = 1;
  WindowAxis y;
  WindowAxis x;
  std::int64_t channels = 1;  ///< Of the input.

  std::int64_t taps() const { return y.taps * x.taps; }
  std::int64_t input_pixels() const { return y.input * x.input; }
  std::int64_t output_pixels() const { return y.output * x.output; }
};

/// The inputs `offset`, `offset + stride`, ... of a strided axis are all reached by the same taps.
/// So their gradient is a plain window, `axis`, over the outputs' gradient, whose tap t has the
/// weight of tap `first_tap + t * tap_step`. It may have no taps.
struct Phase {
  Phase(const WindowAxis& forward, std::int64_t offset) {
    const std::int64_t common = std::gcd(forward.stride, forward.dilation);
    const auto distance = [&](std::int64_t tap) { return offset - forward.position(0, tap); };
    tap_step = -forward.stride / common;
    first_tap = forward.taps - 1;
    while (first_tap >= 0 && distance(first_tap) % forward.stride != 0) --first_tap;
    axis = {.input = forward.output,
            .output = (forward.input - offset + forward.stride - 1) / forward.stride,
            .taps = first_tap < 0 ? 0 : first_tap / -tap_step + 1,
            .stride = 1,
            .dilation = forward.dilation / common,
            .padding = -distance(first_tap) / forward.stride};
  }

  static std::int64_t count(const WindowAxis& forward) {
    return std::min(forward.stride, forward.input);
  }

  WindowAxis axis;
  std::int64_t first_tap;
  std::int64_t tap_step;
};

}  // namespace suiro::kernels
