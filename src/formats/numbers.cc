#include "formats/numbers.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <type_traits>

namespace suiro::formats {
namespace {

locale_t classic_locale() {
  static auto* const classic = ::newlocale(LC_ALL_MASK, "C", nullptr);
  return classic;
}

/// Slower than from_chars, but it takes a plus, hexadecimal digits and any exponent.
template <class T>
bool parse_unusual(const std::string& text, T& value) {
  const ClassicLocale classic;
  char* end = nullptr;
  value = sizeof(T) == 4 ? std::strtof(text.c_str(), &end) : std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size();
}

}  // namespace

ClassicLocale::ClassicLocale() : outer_(::uselocale(classic_locale())) {}
ClassicLocale::~ClassicLocale() { ::uselocale(outer_); }

template <class T>
bool parse_number(std::string_view text, T& value) {
  constexpr std::string_view kSpaces = " \t\v\f\r\n";
  const auto is_plain = [&] {
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    return status == std::errc() && end == text.data() + text.size();
  };
  if (text.empty()) return false;
  if (is_plain()) return true;
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  if (is_plain()) return true;
  if constexpr (std::is_floating_point_v<T>) return parse_unusual(std::string(text), value);
  return false;
}

template bool parse_number(std::string_view, float&);
template bool parse_number(std::string_view, double&);
template bool parse_number(std::string_view, std::int32_t&);
template bool parse_number(std::string_view, std::int64_t&);

}  // namespace suiro::formats
