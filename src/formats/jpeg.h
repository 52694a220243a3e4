// JPEG images, as uint8 tensors of shape [height, width, channels], grey or RGB. Faults throw
// kInvalidArgument.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "suiro/tensor.h"

namespace suiro::formats {

/// A part of an image, once that has been made smaller by the ratio.
struct JpegWindow {
  int y = 0;
  int x = 0;
  int height = 0;
  int width = 0;

  /// Throws unless it is not empty, and lies within an image of that size.
  void check_within(std::int64_t rows, std::int64_t columns) const;
};

struct JpegReading {
  int channels = 0;  ///< 0 keeps the file's.
  int ratio = 1;     ///< Divides both sides by 1, 2, 4 or 8.
  bool smooth_upscaling = true;
  bool accurate = false;
  /// Decodes what there is of a file that is cut off, as if it ended there.
  bool allow_truncation = false;
  /// Otherwise this share of the rows must be there, and the others are black.
  float least_fraction = 1;
  std::optional<JpegWindow> window;
};
Tensor decode_jpeg(std::string_view bytes, const JpegReading& options = {});
/// Read from the header alone. An image in inks has four channels, though it is decoded to three.
Shape jpeg_shape(std::string_view bytes);

struct JpegWriting {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool downsample_chroma = true;
  bool density_in_inches = true;
  int x_density = 300;
  int y_density = 300;
  std::string xmp_metadata;
};
std::string encode_jpeg(const Tensor& image, const JpegWriting& options = {});

}  // namespace suiro::formats
