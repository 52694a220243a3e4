// PNG images, as uint8 or uint16 tensors of shape [height, width, channels]. One to four channels
// are grey, grey with alpha, RGB and RGBA. Faults throw kInvalidArgument.
#pragma once

#include <string>
#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

/// `level` is zlib's, from 0 to 9, or -1 for its usual one.
std::string encode_png(const Tensor& image, int level = -1);

/// Converts to `channels`; 0 keeps the file's, and expands a palette.
Tensor decode_png(std::string_view bytes, int channels = 0, DType dtype = uint8);

}  // namespace suiro::formats
