#include "formats/text_file.h"

#include <iconv.h>

#include <cstddef>
#include <utility>

namespace suiro::formats {
namespace {

/// Bytes that are no such text come back as they are, for their parser to refuse.
std::string to_utf8(std::string bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 1) return bytes;  // One may be DOS's mark for the end of a file.
  text.resize(text.size() - out_left);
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
  std::string text(bytes);
  if (is_big || is_little) text = to_utf8(std::move(text), is_big ? "UTF-16BE" : "UTF-16LE");
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  while (text.starts_with(kMark)) text.erase(0, kMark.size());
  if (text.ends_with('\x1a')) text.pop_back();
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace suiro::formats
