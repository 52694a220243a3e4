#include "formats/jpeg.h"

#include <cstdio>  // jpeglib.h needs it first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/fail.h"

namespace suiro::formats {
namespace {

/// Owns a libjpeg coder, whose faults unwind through the library as exceptions.
template <class State>
class Coder {
 public:
  explicit Coder(bool allow_truncation = false) {
    state.err = jpeg_std_error(&errors_);
    errors_.error_exit = throw_message;
    errors_.emit_message = [](j_common_ptr common, int) {
      if (common->err->msg_code == JWRN_JPEG_EOF) throw_message(common);
    };
    if (allow_truncation) errors_.emit_message = [](j_common_ptr, int) {};
  }
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  ~Coder() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  State state = {};

 private:
  static void throw_message(j_common_ptr common) {
    std::array<char, JMSG_LENGTH_MAX> text = {};
    common->err->format_message(common, text.data());
    fail("the JPEG image is invalid: {}", std::string_view(text.data()));
  }

  jpeg_error_mgr errors_ = {};
};

/// Collects what a compressor writes.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr state) { state->dest->empty_output_buffer(state); };
    empty_output_buffer = [](j_compress_ptr state) -> boolean {
      auto& self = *static_cast<Destination*>(state->dest);
      const std::size_t used = self.bytes.size();
      self.bytes.resize(2 * used + 4096);
      self.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes[used]);
      self.free_in_buffer = self.bytes.size() - used;
      return TRUE;
    };
    term_destination = [](j_compress_ptr state) {
      auto& self = *static_cast<Destination*>(state->dest);
      self.bytes.resize(self.bytes.size() - self.free_in_buffer);
    };
  }

  std::string bytes;
};

/// Adobe's files store the inks inverted.
void inks_to_rgb(std::span<const JSAMPLE> inks, bool is_inverted, std::uint8_t* rgb) {
  for (std::size_t at = 0; at < inks.size(); at += 4) {
    const auto light = [&](int i) { return is_inverted ? inks[at + i] : 255 - inks[at + i]; };
    for (int i = 0; i < 3; ++i) *rgb++ = light(i) * light(3) / 255;
  }
}

void read_jpeg_header(jpeg_decompress_struct& state, std::string_view bytes) {
  jpeg_create_decompress(&state);
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&state, TRUE);
}

}  // namespace

void JpegWindow::check_within(std::int64_t rows, std::int64_t columns) const {
  require(y >= 0 && x >= 0 && height > 0 && width > 0 && height <= rows - y && width <= columns - x,
          "crop_window is [{}, {}, {}, {}], which is empty or not within the image of {} by {}", y,
          x, height, width, rows, columns);
}

Shape jpeg_shape(std::string_view bytes) {
  Coder<jpeg_decompress_struct> coder;
  jpeg_decompress_struct& state = coder.state;
  read_jpeg_header(state, bytes);
  return {state.image_height, state.image_width, state.num_components};
}

Tensor decode_jpeg(std::string_view bytes, const JpegReading& options) {
  Coder<jpeg_decompress_struct> coder(options.allow_truncation);
  jpeg_decompress_struct& state = coder.state;
  read_jpeg_header(state, bytes);
  const int channels = options.channels != 0 ? options.channels : std::min(state.num_components, 3);
  require(channels == 1 || channels == 3, "a JPEG image cannot have {} channels", channels);
  const bool has_inks = channels == 3 && state.num_components == 4;
  state.out_color_space = has_inks ? JCS_CMYK : channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
  state.do_fancy_upsampling = options.smooth_upscaling ? TRUE : FALSE;
  state.scale_denom = options.ratio;
  state.dct_method = options.accurate ? JDCT_ISLOW : JDCT_IFAST;
  jpeg_start_decompress(&state);
  const JpegWindow window = options.window.value_or(JpegWindow{
      0, 0, static_cast<int>(state.output_height), static_cast<int>(state.output_width)});
  // libjpeg moves the window's left edge to that of a block.
  auto left = static_cast<JDIMENSION>(window.x);
  if (options.window) {
    window.check_within(state.output_height, state.output_width);
    auto width = static_cast<JDIMENSION>(window.width);
    jpeg_crop_scanline(&state, &left, &width);
    jpeg_skip_scanlines(&state, window.y);
  }
  Tensor image(uint8, {window.height, window.width, channels});
  const std::size_t row_bytes = image.dim(1) * channels;
  const std::size_t depth = state.output_components;
  std::vector<JSAMPLE> wide(has_inks || options.window ? depth * state.output_width : 0);
  for (int y = 0; y < window.height; ++y) {
    std::uint8_t* line = image.data<std::uint8_t>() + y * row_bytes;
    JSAMPROW target = wide.empty() ? line : wide.data();
    try {
      jpeg_read_scanlines(&state, &target, 1);
    } catch (const Error&) {
      const float fraction = static_cast<float>(y) / static_cast<float>(window.height);
      if (state.err->msg_code != JWRN_JPEG_EOF || fraction < options.least_fraction) throw;
      std::fill_n(line, (window.height - y) * row_bytes, 0);
      break;
    }
    if (wide.empty()) continue;
    const auto pixels = std::span(wide).subspan((window.x - left) * depth, window.width * depth);
    if (has_inks) {
      inks_to_rgb(pixels, state.saw_Adobe_marker != 0, line);
    } else {
      std::copy(pixels.begin(), pixels.end(), line);
    }
  }
  return image;
}

std::string encode_jpeg(const Tensor& image, const JpegWriting& options) {
  require(image.rank() == 3 && (image.dim(2) == 1 || image.dim(2) == 3) &&
              std::max(image.dim(0), image.dim(1)) <= JPEG_MAX_DIMENSION,
          "a JPEG file cannot hold an image of shape {}", image.shape());
  Destination destination;
  Coder<jpeg_compress_struct> coder;
  jpeg_compress_struct& state = coder.state;
  jpeg_create_compress(&state);
  state.dest = &destination;
  state.image_height = image.dim(0);
  state.image_width = image.dim(1);
  state.input_components = static_cast<int>(image.dim(2));
  state.in_color_space = image.dim(2) == 3 ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&state);
  state.optimize_coding = options.optimize_size ? TRUE : FALSE;
  state.density_unit = options.density_in_inches ? 1 : 2;
  state.X_density = options.x_density;
  state.Y_density = options.y_density;
  jpeg_set_quality(&state, options.quality, TRUE);
  if (options.progressive) jpeg_simple_progression(&state);
  if (!options.downsample_chroma)
    state.comp_info->h_samp_factor = state.comp_info->v_samp_factor = 1;
  jpeg_start_compress(&state, TRUE);
  if (!options.xmp_metadata.empty()) {
    const std::string marker =
        std::string("http://ns.adobe.com/xap/1.0/") + '\0' + options.xmp_metadata;
    jpeg_write_marker(&state, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()),
                      marker.size());
  }
  for (std::int64_t y = 0; y < image.dim(0); ++y) {
    auto* line = const_cast<JSAMPLE*>(image.data<std::uint8_t>() + y * image.dim(1) * image.dim(2));
    jpeg_write_scanlines(&state, &line, 1);
  }
  jpeg_finish_compress(&state);
  return std::move(destination.bytes);
}

}  // namespace suiro::formats
