// JPEG images, as uint8 tensors of shape [height, width, channels], grey or RGB. Faults throw
// kInvalidArgument.
#pragma once

#include <string>
#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

struct JpegReading {
  int channels = 0;  ///< 0 keeps the file's.
  int ratio = 1;     ///< Divides both sides by 1, 2, 4 or 8.
  bool smooth_upscaling = true;
  bool accurate = false;
  bool allow_truncation = false;
};
Tensor decode_jpeg(std::string_view bytes, const JpegReading& options = {});
/// The shape that decode_jpeg() gives by default, read from the header alone.
Shape jpeg_shape(std::string_view bytes);

struct JpegWriting {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool downsample_chroma = true;
  bool density_in_inches = true;
  int x_density = 300;
  int y_density = 300;
};
std::string encode_jpeg(const Tensor& image, const JpegWriting& options = {});

}  // namespace suiro::formats
