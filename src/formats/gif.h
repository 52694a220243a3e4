// GIF images. Faults throw kInvalidArgument.
#pragma once

#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

/// The frames, as uint8 of shape [frames, height, width, 3]. As in TensorFlow, each is drawn over
/// the one before, whatever disposal it asks for, and the first has no transparent colour.
Tensor decode_gif(std::string_view bytes);

}  // namespace suiro::formats
