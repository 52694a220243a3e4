// WAV files of 16-bit samples. Faults throw kInvalidArgument.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

struct Sound {
  /// float32, of shape [frames, channels], from -1 to 1.
  Tensor samples;
  std::uint32_t rate = 0;
};

/// `shape` is that of the samples, with kUnknown for the file's own sizes. Missing frames are
/// silent, and missing channels repeat the last.
Sound decode_wav(std::string_view file, const Shape& shape);
/// `nan_level` is the 16-bit sample that a NaN becomes.
std::string encode_wav(const Sound& sound, float nan_level);

}  // namespace suiro::formats
