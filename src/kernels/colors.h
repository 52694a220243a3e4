// Changing the colours of pixels that have three channels.
#pragma once

#include <cstdint>

namespace suiro::kernels {

enum class Recoloring : std::uint8_t { kToHsv, kToRgb, kTurnHue, kSaturate };

/// `setting` is the turn or the factor. It uses threads, and may work in place. T is float or
/// double.
template <class T>
void recolor(Recoloring kind, T setting, const T* in, std::int64_t pixels, T* out);

}  // namespace suiro::kernels
