#include "diagnose/text.h"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "core/fail.h"

namespace suiro::diagnose {
namespace {

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

/// The bytes of the UTF-8 character that `text` starts with, or 0 if it starts with none.
std::size_t character_size(std::string_view text) {
  const std::size_t size = std::countl_one(static_cast<unsigned char>(text[0]));
  if (size == 0) return 1;
  const bool is_valid = size >= 2 && size <= 4 && size <= text.size() &&
                        std::all_of(text.begin() + 1, text.begin() + size, is_continuation);
  return is_valid ? size : 0;
}

}  // namespace

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (text.size() <= width) return std::string(text);
  std::size_t kept = width - 3;
  while (kept > 0 && is_continuation(text[kept])) --kept;
  return std::string(text.substr(0, kept)) + "...";
}

std::string describe_fetches(std::span<const Fetch> fetches) {
  constexpr std::size_t kMaxNames = 4;
  std::vector<std::string> names;
  for (const Fetch& fetch : fetches.first(std::min(fetches.size(), kMaxNames))) {
    names.push_back(fetch.op().name());
  }
  const std::string text = joined(names, ", ");
  if (fetches.size() <= kMaxNames) return fetches.empty() ? "nothing" : text;
  return fmt::format("{} and {} more", text, fetches.size() - kMaxNames);
}

std::string describe_results(const std::vector<TraceEvent::Result>& results) {
  std::vector<std::string> items;
  for (const auto& [dtype, shape] : results) items.push_back(fmt::format("{}{}", dtype, shape));
  return joined(items, ", ");
}

std::string source_text(const std::string& file, int line) {
  // Opening a pipe that a script was read from would block.
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  std::ifstream in(file);
  std::string text;
  for (int i = 0; i < line; ++i) {
    if (!std::getline(in, text)) return "";
  }
  text.erase(text.find_last_not_of(" \t\r") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    if (size == 0) {
      quoted += '?';
    } else if (text[0] == '"' || text[0] == '\\') {
      quoted += {'\\', text[0]};
    } else if (static_cast<unsigned char>(text[0]) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(text[0]));
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return quoted + '"';
}

}  // namespace suiro::diagnose
