// Text as editors and shells save it.
#pragma once

#include <string>
#include <string_view>

namespace suiro::formats {

/// `bytes` as UTF-8 with no byte-order mark and with "\n" ending its lines. UTF-16 is converted.
std::string normalized_text(std::string_view bytes);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

}  // namespace suiro::formats
