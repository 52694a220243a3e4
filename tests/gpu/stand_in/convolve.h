// The arithmetic behind the stand-in's cuDNN.
#pragma once

#include <array>
#include <cstdint>

#include "gemm.h"

namespace suiro::cuda::stand_in {

/// In the order of kPassNames.
enum class Pass : std::uint8_t { kForward, kToInput, kToFilter };

struct Axis {
  std::int64_t input = 1, output = 1, taps = 1, stride = 1, dilation = 1, before = 0;
};

/// Of dense arrays whose channels come last.
struct Problem {
  Pass pass;
  Format format;
  std::int64_t batch, channels, filters, groups;
  std::array<Axis, 3> axes;
};

/// For queued work. Writes one of the arrays.
void convolve(const Problem& problem, void* x, void* w, void* y);

}  // namespace suiro::cuda::stand_in
