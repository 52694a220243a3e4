// Decoding and encoding the contents of image files.
#include <bit>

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

/// Either op reads either format, as programs rely on.
void decode_kernel(KernelContext& c) {
  const string& bytes = *c.input(0).data<string>();
  formats::JpegReading options{bounded(c.attrs(), "channels", 0, 4)};
  if (bytes.starts_with("\x89PNG")) {
    return c.set_output(0, formats::decode_png(bytes, options.channels, c.output_dtype()));
  }
  if (bytes.starts_with("GIF8") || bytes.starts_with("BM")) {
    fail(Code::kUnimplemented, "suiro decodes JPEG and PNG images, but not GIF or BMP");
  }
  require(bytes.starts_with("\xFF\xD8"), "the {} bytes are neither a JPEG nor a PNG image",
          bytes.size());
  require(c.output_dtype() == uint8, "a JPEG image is uint8, not {}", c.output_dtype());
  if (c.attrs().find("ratio") != nullptr) {
    options.ratio = bounded(c.attrs(), "ratio", 1, 8);
    require(std::has_single_bit<unsigned>(options.ratio), "ratio must be 1, 2, 4 or 8");
    options.smooth_upscaling = c.attr<bool>("fancy_upscaling");
    options.accurate = c.attr<string>("dct_method") == "INTEGER_ACCURATE";
    if (c.attr<bool>("try_recover_truncated")) {
      options.allow_truncation = c.attr<float>("acceptable_fraction") < 1;
    }
  }
  c.set_output(0, formats::decode_jpeg(bytes, options));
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
  if (!c.attr<string>("xmp_metadata").empty()) {
    fail(Code::kUnimplemented, "suiro does not support xmp_metadata");
  }
  const formats::JpegWriting options{bounded(c.attrs(), "quality", 0, 100),
                                     c.attr<bool>("progressive"),
                                     c.attr<bool>("optimize_size"),
                                     c.attr<bool>("chroma_downsampling"),
                                     c.attr<string>("density_unit") == "in",
                                     bounded(c.attrs(), "x_density", 0, 65535),
                                     bounded(c.attrs(), "y_density", 0, 65535)};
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
  add("DecodeJpeg(contents: string; channels: int = 0, ratio: int = 1, fancy_upscaling: bool = "
      "true,"
      " try_recover_truncated: bool = false, acceptable_fraction: float = 1,"
      " dct_method: ''|'INTEGER_FAST'|'INTEGER_ACCURATE' = '') -> image: uint8",
      decode_shape, decode_kernel);
  add("DecodePng(contents: string; channels: int = 0, dtype: uint8|uint16 = uint8) -> image: dtype",
      decode_shape, decode_kernel);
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
