// Rounding floats to evenly spaced levels. Element `i` has the levels of channel `i % channels`.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace suiro::kernels {

struct QuantizationLevels {
  float low;
  float high;
  float step;
  /// A range that has not been learned yet gives zeros, and passes all gradients.
  bool is_unset;
};

/// Unless `divides`, it multiplies by the step's inverse.
void round_to_levels(std::span<const QuantizationLevels> channels, bool divides, const float* in,
                     std::int64_t count, float* out);

/// A value's gradient goes to `out` if the value is in range, and otherwise to the bound that it
/// passed. Returns each channel's sums for the low bound and for the high one.
std::array<std::vector<double>, 2> round_to_levels_gradient(
    std::span<const QuantizationLevels> channels, const float* in, const float* gradient,
    std::int64_t count, float* out);

}  // namespace suiro::kernels
