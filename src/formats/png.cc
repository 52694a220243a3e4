#include "formats/png.h"

#include <png.h>

#include <csetjmp>
#include <cstring>

#include "core/fail.h"
#include "core/function_ref.h"

namespace suiro::formats {
namespace {

/// Deflate shrinks nothing by more than this.
constexpr std::size_t kMostExpansion = 1032;

/// libpng's state. It reports a fault by a long jump, so every call goes through run().
class Codec {
 public:
  explicit Codec(bool reads) : reads_(reads) {
    const auto create = reads ? png_create_read_struct : png_create_write_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (info != nullptr) return;
    destroy();
    fail(Code::kResourceExhausted, "libpng cannot start");
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { destroy(); }

  /// `calls` must hold nothing that has a destructor.
  void run(FunctionRef<void()> calls) {
    if (setjmp(png_jmpbuf(png)) == 0) return calls();  // NOLINT: libpng's protocol
    fail("cannot {} the PNG image: {}", reads_ ? "decode" : "encode", fault_);
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp png, png_const_charp message) {
    static_cast<Codec*>(png_get_error_ptr(png))->fault_ = message;
    png_longjmp(png, 1);
  }

  void destroy() {
    if (reads_) return png_destroy_read_struct(&png, &info, nullptr);
    png_destroy_write_struct(&png, &info);
  }

  bool reads_;
  std::string fault_;
};

void append_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

void take_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "it is truncated");
  std::memcpy(bytes, rest.data(), count);
  rest.remove_prefix(count);
}

int own_channels(png_structp png, png_infop info) {
  if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE) return png_get_channels(png, info);
  return png_get_valid(png, info, PNG_INFO_tRNS) != 0 ? 4 : 3;
}

void request_conversion(png_structp png, png_infop info, int channels, DType dtype) {
  const bool has_color = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;
  png_set_expand(png);
  if (channels % 2 == 0) {
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  } else {
    png_set_strip_alpha(png);
  }
  if (channels >= 3 && !has_color) png_set_gray_to_rgb(png);
  // The weights of ITU-R BT.601, in hundred-thousandths.
  if (channels < 3 && has_color)
    png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, 29900, 58700);
  if (dtype == uint8) return png_set_strip_16(png);
  png_set_expand_16(png);
  png_set_swap(png);
}

}  // namespace

std::string encode_png(const Tensor& image, int level) {
  constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGB_ALPHA};
  require(image.dtype() == uint8 || image.dtype() == uint16,
          "a PNG image is uint8 or uint16, not {}", image.dtype());
  require(image.rank() == 3 && image.size() > 0 && image.dim(2) <= 4 &&
              image.dim(0) <= PNG_UINT_31_MAX && image.dim(1) <= PNG_UINT_31_MAX,
          "a PNG image has shape [height,width,1 to 4] and is not empty, but this has shape {}",
          image.shape());
  require(level >= -1 && level <= 9, "the compression must be from -1 to 9, not {}", level);
  const std::size_t row_bytes = image.byte_size() / image.dim(0);
  std::string bytes;
  Codec codec(false);
  codec.run([&] {
    png_set_write_fn(codec.png, &bytes, append_bytes, [](png_structp) {});
    png_set_compression_level(codec.png, level);
    png_set_IHDR(codec.png, codec.info, image.dim(1), image.dim(0), image.dtype() == uint8 ? 8 : 16,
                 kColorTypes[image.dim(2) - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec.png, codec.info);
    png_set_swap(codec.png);
    for (std::int64_t row = 0; row < image.dim(0); ++row) {
      png_write_row(codec.png, static_cast<png_const_bytep>(image.raw()) + row * row_bytes);
    }
    png_write_end(codec.png, nullptr);
  });
  return bytes;
}

Tensor decode_png(std::string_view bytes, int channels, DType dtype) {
  require(channels >= 0 && channels <= 4, "channels must be from 0 to 4, not {}", channels);
  require(dtype == uint8 || dtype == uint16, "a PNG image is uint8 or uint16, not {}", dtype);
  std::string_view rest = bytes;
  Codec codec(true);
  png_structp png = codec.png;
  std::int64_t height = 0;
  int passes = 0;
  codec.run([&] {
    png_set_read_fn(png, &rest, take_bytes);
    png_read_info(png, codec.info);
    height = png_get_image_height(png, codec.info);
    if (height * png_get_rowbytes(png, codec.info) / kMostExpansion > bytes.size()) {
      png_error(png, "it is too short for the size that it declares");
    }
    if (channels == 0) channels = own_channels(png, codec.info);
    request_conversion(png, codec.info, channels, dtype);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, codec.info);
  });
  Tensor image(dtype, {height, png_get_image_width(png, codec.info), channels});
  const std::size_t row_bytes = image.byte_size() / height;
  require(row_bytes == png_get_rowbytes(png, codec.info),
          "cannot convert the PNG image to {} channels", channels);
  codec.run([&] {
    for (std::int64_t row = 0; row < passes * height; ++row) {
      png_read_row(png, static_cast<png_bytep>(image.raw()) + row % height * row_bytes, nullptr);
    }
    png_read_end(png, nullptr);
  });
  return image;
}

}  // namespace suiro::formats
