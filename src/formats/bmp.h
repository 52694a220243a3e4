// Uncompressed BMP images of 8, 24 or 32 bits a pixel. Faults throw kInvalidArgument.
#pragma once

#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

/// uint8 of shape [height, width, channels]: grey, RGB or RGBA. With `channels` 0 it has the
/// file's, which is 1 for a palette of greys. Colour is never reduced to grey.
Tensor decode_bmp(std::string_view bytes, int channels = 0);

}  // namespace suiro::formats
