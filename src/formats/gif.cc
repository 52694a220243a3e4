#include "formats/gif.h"

#include <gif_lib.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/fail.h"

namespace suiro::formats {
namespace {

/// One code of LZW stands for no more pixels than this.
constexpr std::int64_t kMostPixelsPerByte = 4096;

struct GifFrame {
  std::int64_t top = 0;
  std::int64_t left = 0;
  Tensor indices;
  std::vector<GifColorType> palette;
  int transparent = NO_TRANSPARENT_COLOR;
};

/// Reads record by record, since DGifSlurp allocates whatever size a frame declares.
class GifReader {
 public:
  explicit GifReader(std::string_view bytes) : rest_(bytes) {
    int error = 0;
    file_.reset(DGifOpen(&rest_, take, &error));
    if (!file_) fail_with(error);
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;

  std::vector<GifFrame> frames() {
    std::vector<GifFrame> frames;
    for (GifRecordType type = UNDEFINED_RECORD_TYPE; type != TERMINATE_RECORD_TYPE;) {
      check(DGifGetRecordType(file_.get(), &type));
      if (type == EXTENSION_RECORD_TYPE) read_extension();
      if (type == IMAGE_DESC_RECORD_TYPE) frames.push_back(read_frame());
    }
    require(!frames.empty(), "cannot decode the GIF image: it has no frame");
    return frames;
  }

 private:
  struct Close {
    void operator()(GifFileType* file) const { DGifCloseFile(file, nullptr); }
  };

  static int take(GifFileType* file, GifByteType* bytes, int wanted) {
    auto& rest = *static_cast<std::string_view*>(file->UserData);
    const std::size_t count = rest.copy(reinterpret_cast<char*>(bytes), wanted);
    rest.remove_prefix(count);
    return static_cast<int>(count);
  }

  [[noreturn]] static void fail_with(int error) {
    const char* reason = error == D_GIF_ERR_READ_FAILED ? "it is truncated" : GifErrorString(error);
    fail("cannot decode the GIF image: {}", reason != nullptr ? reason : "it is damaged");
  }

  void check(int status) const {
    if (status != GIF_OK) fail_with(file_->Error);
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(file_.get(), &code, &block));
    GraphicsControlBlock control{};
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
      next_transparent_ = control.TransparentColor;
    }
    while (block != nullptr) check(DGifGetExtensionNext(file_.get(), &block));
  }

  GifFrame read_frame() {
    check(DGifGetImageDesc(file_.get()));
    const GifImageDesc& image = file_->Image;
    const std::int64_t width = image.Width;
    const std::int64_t height = image.Height;
    require(width * height > 0 && width * height / kMostPixelsPerByte <= rest_.size(),
            "cannot decode the GIF image: {} bytes do not hold a frame {} high and {} wide",
            rest_.size(), height, width);
    const ColorMapObject* colors = image.ColorMap != nullptr ? image.ColorMap : file_->SColorMap;
    require(colors != nullptr, "cannot decode the GIF image: a frame has no palette");
    GifFrame frame{image.Top, image.Left, Tensor(uint8, {height, width}),
                   std::vector(colors->Colors, colors->Colors + colors->ColorCount),
                   std::exchange(next_transparent_, NO_TRANSPARENT_COLOR)};
    const auto read_rows = [&](std::int64_t first, std::int64_t step) {
      for (std::int64_t row = first; row < height; row += step) {
        check(DGifGetLine(file_.get(), frame.indices.data<GifPixelType>() + row * width,
                          image.Width));
      }
    };
    read_rows(0, image.Interlace ? 8 : 1);
    for (int step = 8; image.Interlace && step > 1; step /= 2) read_rows(step / 2, step);
    return frame;
  }

  std::string_view rest_;
  std::unique_ptr<GifFileType, Close> file_;
  int next_transparent_ = NO_TRANSPARENT_COLOR;
};

void draw_frame(const GifFrame& frame, std::uint8_t* canvas, std::int64_t canvas_width) {
  // Copies, since a byte that is written could be any of the frame's.
  const std::span palette(frame.palette);
  const int transparent = frame.transparent;
  const std::int64_t width = frame.indices.dim(1);
  const auto* index = frame.indices.data<std::uint8_t>();
  for (std::int64_t row = 0; row < frame.indices.dim(0); ++row) {
    std::uint8_t* pixel = canvas + ((frame.top + row) * canvas_width + frame.left) * 3;
    for (std::int64_t column = 0; column < width; ++column, ++index, pixel += 3) {
      if (*index == transparent) continue;
      require(*index < palette.size(),
              "cannot decode the GIF image: it uses colour {} of a palette of {}", *index,
              frame.palette.size());
      const GifColorType color = palette[*index];
      pixel[0] = color.Red;
      pixel[1] = color.Green;
      pixel[2] = color.Blue;
    }
  }
}

}  // namespace

Tensor decode_gif(std::string_view bytes) {
  std::vector<GifFrame> frames = GifReader(bytes).frames();
  frames[0].transparent = NO_TRANSPARENT_COLOR;
  std::int64_t height = 0;
  std::int64_t width = 0;
  for (const GifFrame& frame : frames) {
    height = std::max(height, frame.top + frame.indices.dim(0));
    width = std::max(width, frame.left + frame.indices.dim(1));
  }
  Tensor images(uint8, {std::ssize(frames), height, width, 3});
  const std::size_t canvas_bytes = height * width * 3;
  auto* canvas = images.data<std::uint8_t>();
  std::memset(canvas, 0, canvas_bytes);
  for (const GifFrame& frame : frames) {
    draw_frame(frame, canvas, width);
    if (&frame == &frames.back()) break;
    std::memcpy(canvas + canvas_bytes, canvas, canvas_bytes);
    canvas += canvas_bytes;
  }
  return images;
}

}  // namespace suiro::formats
