#include "formats/text_file.h"

#include <cstdint>

namespace suiro::formats {
namespace {

void append_utf8(std::string& text, std::uint32_t letter) {
  if (letter < 0x80) return text.push_back(static_cast<char>(letter));
  const int following = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80U >> following | letter >> (6 * following));
  for (int i = following - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (letter >> (6 * i) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  const auto unit_at = [&](std::size_t i) -> std::uint32_t {
    return static_cast<std::uint8_t>(bytes[is_big_endian ? i : i + 1]) << 8 |
           static_cast<std::uint8_t>(bytes[is_big_endian ? i + 1 : i]);
  };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    std::uint32_t letter = unit_at(i);
    if (letter >> 10 == 0x36 && i + 3 < bytes.size()) {
      i += 2;
      letter = 0x10000 + ((letter & 0x3ff) << 10 | (unit_at(i) & 0x3ff));
    }
    append_utf8(text, letter);
  }
  return text;
}

}  // namespace

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string normalized_text(std::string_view bytes) {
  // With no mark, a first letter in ASCII tells the byte order.
  const bool is_big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == '\0');
  const bool is_little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0');
  std::string text = is_big || is_little ? from_utf16(bytes, is_big) : std::string(bytes);
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  while (text.starts_with(kMark)) text.erase(0, kMark.size());
  if (text.ends_with('\x1a')) text.pop_back();
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace suiro::formats
