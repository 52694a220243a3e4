// Decoding and encoding the contents of image files.
#include <bit>

#include "formats/bmp.h"
#include "formats/gif.h"
#include "formats/jpeg.h"
#include "formats/png.h"
#include "ops/op.h"

namespace suiro {
namespace {

using std::int64_t;
using std::string;

int bounded(const Attrs& attrs, std::string_view name, int least, int most) {
  const auto value = attrs.get<int64_t>(name);
  require(value >= least && value <= most, "{} is {}, not in [{}, {}]", name, value, least, most);
  return static_cast<int>(value);
}

void decode_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the contents");
  const int channels = bounded(c.attrs(), "channels", 0, 4);
  c.set_output({kUnknown, kUnknown, channels == 0 ? kUnknown : channels});
}

formats::JpegReading jpeg_reading(const Attrs& attrs, int channels) {
  formats::JpegReading options{channels};
  if (attrs.find("ratio") == nullptr) return options;
  options.ratio = bounded(attrs, "ratio", 1, 8);
  require(std::has_single_bit<unsigned>(options.ratio), "ratio must be 1, 2, 4 or 8");
  options.smooth_upscaling = attrs.get<bool>("fancy_upscaling");
  options.accurate = attrs.get<string>("dct_method") == "INTEGER_ACCURATE";
  options.allow_truncation = attrs.get<bool>("try_recover_truncated");
  options.least_fraction = std::min(attrs.get<float>("acceptable_fraction"), 1.0F);
  return options;
}

/// Every op reads every format, as programs rely on. Only a GIF image has an axis of frames.
Tensor decode_any(const KernelContext& c, int channels) {
  const string& bytes = *c.input(0).data<string>();
  if (bytes.starts_with("\x89PNG")) return formats::decode_png(bytes, channels, c.output_dtype());
  const bool is_gif = bytes.starts_with("GIF8");
  const bool is_bmp = bytes.starts_with("BM");
  require(is_gif || is_bmp || bytes.starts_with("\xFF\xD8"),
          "the {} bytes are no JPEG, PNG, GIF or BMP image", bytes.size());
  require(c.output_dtype() == uint8, "only a PNG image can be {}", c.output_dtype());
  if (is_bmp) return formats::decode_bmp(bytes, channels);
  if (!is_gif) return formats::decode_jpeg(bytes, jpeg_reading(c.attrs(), channels));
  require(channels == 0 || channels == 3, "a GIF image has 3 channels, not {}", channels);
  return formats::decode_gif(bytes);
}

Tensor decode_still(const KernelContext& c) {
  Tensor image = decode_any(c, bounded(c.attrs(), "channels", 0, 4));
  if (image.rank() == 3) return image;
  require(image.dim(0) == 1, "the GIF image has {} frames; read it with decode_gif", image.dim(0));
  return image.reshaped({image.dim(1), image.dim(2), 3});
}

void decode_kernel(KernelContext& c) { c.set_output(0, decode_still(c)); }

void decode_window_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the contents");
  require(c.input(1).is_compatible_with({4}), "crop_window must have shape [4], not {}",
          c.input(1));
  const int channels = bounded(c.attrs(), "channels", 0, 4);
  const Tensor* window = c.value(1);
  const auto size = [&](int i) -> int64_t {
    return window != nullptr && window->data<int>()[i] > 0 ? window->data<int>()[i] : kUnknown;
  };
  c.set_output({size(2), size(3), channels == 0 ? kUnknown : channels});
}

void decode_window_kernel(KernelContext& c) {
  const int* given = c.input(1).data<int>();
  const formats::JpegWindow window{given[0], given[1], given[2], given[3]};
  const string& bytes = *c.input(0).data<string>();
  if (bytes.starts_with("\xFF\xD8")) {
    formats::JpegReading options = jpeg_reading(c.attrs(), bounded(c.attrs(), "channels", 0, 4));
    options.window = window;
    return c.set_output(0, formats::decode_jpeg(bytes, options));
  }
  const Tensor image = decode_still(c);
  window.check_within(image.dim(0), image.dim(1));
  const int64_t channels = image.dim(2);
  Tensor& out = c.allocate(0, {window.height, window.width, channels});
  for (int64_t y = 0; y < window.height; ++y) {
    copy_elements(image, ((window.y + y) * image.dim(1) + window.x) * channels, out,
                  y * window.width * channels, window.width * channels);
  }
}

void frames_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the contents");
  c.set_output({kUnknown, kUnknown, kUnknown, 3});
}

void frames_kernel(KernelContext& c) {
  const Tensor image = decode_any(c, 3);
  c.set_output(0, image.rank() == 4 ? image : image.reshaped(Shape{1}.concat(image.shape())));
}

void jpeg_header_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the contents");
  c.set_output({3});
}

void jpeg_header_kernel(KernelContext& c) {
  const Shape shape = formats::jpeg_shape(*c.input(0).data<string>());
  c.set_output(0, Tensor::of<int64_t>({shape[0], shape[1], shape[2]}).cast(c.output_dtype()));
}

void encode_shape(ShapeContext& c) {
  with_rank(c.input(0), 3, "the image");
  c.set_output({});
}

void encode_jpeg_kernel(KernelContext& c) {
  const auto& format = c.attr<string>("format");
  require(format.empty() || c.input(0).dim(2) == (format == "rgb" ? 3 : 1),
          "an image of shape {} is not {}", c.input(0).shape(), format);
  const formats::JpegWriting options{bounded(c.attrs(), "quality", 0, 100),
                                     c.attr<bool>("progressive"),
                                     c.attr<bool>("optimize_size"),
                                     c.attr<bool>("chroma_downsampling"),
                                     c.attr<string>("density_unit") == "in",
                                     bounded(c.attrs(), "x_density", 0, 65535),
                                     bounded(c.attrs(), "y_density", 0, 65535),
                                     c.attr<string>("xmp_metadata")};
  c.set_output(0, Tensor::scalar(formats::encode_jpeg(c.input(0), options)));
}

void encode_png_kernel(KernelContext& c) {
  const int level = bounded(c.attrs(), "compression", -1, 9);
  c.set_output(0, Tensor::scalar(formats::encode_png(c.input(0), level)));
}

}  // namespace

void register_image_file_ops(Registry& ops) {
  const auto add = [&](std::string_view signature, ShapeRule rule, Kernel kernel) {
    ops.add(signature).shape(rule).kernel(kernel).no_gradient();
  };
  const string jpeg_attrs =
      "; channels: int = 0, ratio: int = 1, fancy_upscaling: bool = true,"
      " try_recover_truncated: bool = false, acceptable_fraction: float = 1,"
      " dct_method: ''|'INTEGER_FAST'|'INTEGER_ACCURATE' = '') -> image: uint8";
  add("DecodeJpeg(contents: string" + jpeg_attrs, decode_shape, decode_kernel);
  add("DecodeAndCropJpeg(contents: string, crop_window: int32" + jpeg_attrs, decode_window_shape,
      decode_window_kernel);
  add("DecodePng(contents: string; channels: int = 0, dtype: uint8|uint16 = uint8) -> image: dtype",
      decode_shape, decode_kernel);
  add("DecodeBmp(contents: string; channels: int = 0) -> image: uint8", decode_shape,
      decode_kernel);
  add("DecodeGif(contents: string) -> image: uint8", frames_shape, frames_kernel);
  add("ExtractJpegShape(contents: string; output_type: index = int32) -> image_shape: output_type",
      jpeg_header_shape, jpeg_header_kernel);
  add("EncodeJpeg(image: uint8; format: ''|'grayscale'|'rgb' = '', quality: int = 95,"
      " progressive: bool = false, optimize_size: bool = false, chroma_downsampling: bool = true,"
      " density_unit: 'in'|'cm' = 'in', x_density: int = 300, y_density: int = 300,"
      " xmp_metadata: string = '') -> contents: string",
      encode_shape, encode_jpeg_kernel);
  add("EncodePng(image: T; compression: int = -1, T: uint8|uint16 = uint8) -> contents: string",
      encode_shape, encode_png_kernel);
}

}  // namespace suiro
