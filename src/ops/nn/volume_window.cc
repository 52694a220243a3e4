#include "ops/nn/volume_window.h"

#include <algorithm>

#include "core/fail.h"
#include "core/shape_math.h"

namespace suiro {

Shape volume_sizes(const Attrs& attrs, std::string_view name) {
  const Attr* attr = attrs.find(name);
  if (attr == nullptr) return {1, 1, 1, 1, 1};
  const auto& sizes = attr->as<std::vector<std::int64_t>>();
  require(sizes.size() == 5 && sizes[0] == 1 && sizes[4] == 1 &&
              std::all_of(sizes.begin(), sizes.end(), [](auto n) { return n > 0 && n < 1 << 30; }),
          "{} must be [1, planes, rows, columns, 1], all positive", name);
  return sizes;
}

VolumeAxes volume_axes(const Attrs& attrs, const Shape& input, const Shape& taps) {
  const Shape strides = volume_sizes(attrs, "strides");
  const Shape dilations = volume_sizes(attrs, "dilations");
  const bool is_padded = attrs.get<std::string>("padding") == "SAME";
  VolumeAxes axes;
  for (int i = 0; i < 3; ++i) {
    kernels::WindowAxis& axis =
        axes[i] = {input[i + 1], kUnknown, taps[i], strides[i + 1], dilations[i + 1]};
    require(axis.taps != 0, "the window is empty");
    if (axis.input == kUnknown || axis.taps == kUnknown) continue;
    const std::int64_t span = multiply_dims(axis.taps - 1, axis.dilation) + 1;
    require(is_padded || span <= axis.input, "a window of {} does not fit axis {} of {}", span,
            i + 1, input);
    axis.output =
        add_dims(is_padded ? axis.input : axis.input - span + 1, axis.stride - 1) / axis.stride;
    if (is_padded) axis.padding = std::max<std::int64_t>(axis.reach().end - axis.input, 0) / 2;
  }
  return axes;
}

}  // namespace suiro
