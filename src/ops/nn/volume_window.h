// The attrs of the ops that slide a window over volumes, whose channels come last.
#pragma once

#include <array>
#include <string_view>

#include "kernels/window.h"
#include "suiro/attr.h"

namespace suiro {

using VolumeAxes = std::array<kernels::WindowAxis, 3>;

/// A list attr with a positive number for each of five axes; ones if the op has none.
Shape volume_sizes(const Attrs& attrs, std::string_view name);

/// `taps` starts with the window's three sizes. An output is unknown if its input or window is.
VolumeAxes volume_axes(const Attrs& attrs, const Shape& input, const Shape& taps);

}  // namespace suiro
