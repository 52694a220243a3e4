#include "formats/bmp.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/fail.h"
#include "formats/coding.h"

namespace suiro::formats {
namespace {

using Rgba = std::array<std::uint8_t, 4>;

struct BmpHeader {
  static constexpr std::size_t kLeastSize = 54;
  static constexpr std::uint32_t kBitFields = 3;

  explicit BmpHeader(const char* bytes)
      : pixels_at(fixed_at<std::uint32_t>(bytes + 10)),
        palette_at(std::int64_t{14} + fixed_at<std::uint32_t>(bytes + 14)),
        width(fixed_at<std::int32_t>(bytes + 18)),
        height(fixed_at<std::int32_t>(bytes + 22)),
        bits(fixed_at<std::uint16_t>(bytes + 28)),
        compression(fixed_at<std::uint32_t>(bytes + 30)) {}

  std::int64_t pixels_at;
  std::int64_t palette_at;
  std::int64_t width;
  std::int64_t height;  ///< Negative if the top row comes first.
  int bits;
  std::uint32_t compression;
};

Rgba from_bgr(const char* bgr, char alpha = '\xff') {
  const auto level = [](char byte) { return static_cast<std::uint8_t>(byte); };
  return {level(bgr[2]), level(bgr[1]), level(bgr[0]), level(alpha)};
}

/// Without a palette, an index is a level of grey.
std::vector<Rgba> bmp_palette(std::string_view bytes, const BmpHeader& header) {
  std::vector<Rgba> palette;
  for (auto at = header.palette_at; at + 4 <= header.pixels_at && palette.size() < 256; at += 4) {
    palette.push_back(from_bgr(&bytes[at]));
  }
  if (!palette.empty()) return palette;
  for (int index = 0; index < 256; ++index) {
    const auto level = static_cast<std::uint8_t>(index);
    palette.push_back({level, level, level, 255});
  }
  return palette;
}

void check_bmp_encoding(std::string_view bytes, const BmpHeader& header) {
  constexpr std::string_view kUsualMasks("\0\0\xff\0\0\xff\0\0\xff\0\0\0", 12);
  const bool is_plain =
      header.compression == 0 || (header.compression == BmpHeader::kBitFields &&
                                  bytes.substr(BmpHeader::kLeastSize).starts_with(kUsualMasks));
  require(header.palette_at >= BmpHeader::kLeastSize && is_plain &&
              (header.bits == 8 || header.bits == 24 || header.bits == 32),
          "cannot decode a BMP image of {} bits a pixel with compression {}; save it uncompressed, "
          "with 8, 24 or 32 bits",
          header.bits, header.compression);
}

}  // namespace

Tensor decode_bmp(std::string_view bytes, int channels) {
  require(bytes.starts_with("BM") && bytes.size() >= BmpHeader::kLeastSize,
          "the {} bytes are no BMP image", bytes.size());
  const BmpHeader header(bytes.data());
  check_bmp_encoding(bytes, header);
  const std::int64_t height = std::abs(header.height);
  const int pixel_bytes = header.bits / 8;
  const std::int64_t used = header.width * pixel_bytes;
  const std::int64_t stride = (used + 3) / 4 * 4;
  // Some writers do not pad the last row.
  const std::int64_t room = std::ssize(bytes) - header.pixels_at - used;
  require(header.width > 0 && height > 0 && room >= 0 && room / stride >= height - 1,
          "cannot decode the BMP image: {} bytes do not hold one {} high and {} wide", bytes.size(),
          height, header.width);

  const std::vector<Rgba> palette =
      pixel_bytes == 1 ? bmp_palette(bytes, header) : std::vector<Rgba>();
  const bool is_grey = pixel_bytes == 1 && std::ranges::all_of(palette, [](const Rgba& color) {
                         return color[0] == color[1] && color[1] == color[2];
                       });
  if (channels == 0) channels = is_grey ? 1 : std::max(pixel_bytes, 3);
  require(channels == 3 || channels == 4 || (channels == 1 && is_grey),
          "cannot convert the BMP image to {} channels; ask for 3 or 4", channels);

  Tensor image(uint8, {height, header.width, channels});
  auto* out = image.data<std::uint8_t>();
  for (std::int64_t row = 0; row < height; ++row) {
    const char* in =
        &bytes[header.pixels_at + (header.height < 0 ? row : height - 1 - row) * stride];
    if (pixel_bytes == 3 && channels == 3) {
      for (const char* end = in + used; in < end; in += 3, out += 3) {
        out[0] = in[2];
        out[1] = in[1];
        out[2] = in[0];
      }
      continue;
    }
    for (const char* end = in + used; in < end; in += pixel_bytes, out += channels) {
      const auto index = static_cast<std::uint8_t>(*in);
      require(pixel_bytes > 1 || index < palette.size(),
              "cannot decode the BMP image: it uses colour {} of a palette of {}", index,
              palette.size());
      const Rgba color = pixel_bytes == 1   ? palette[index]
                         : pixel_bytes == 3 ? from_bgr(in)
                                            : from_bgr(in, in[3]);
      std::copy_n(color.begin(), channels, out);
    }
  }
  return image;
}

}  // namespace suiro::formats
