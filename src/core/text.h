#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace suiro {

/// As `element = text`, where `text` is no part of `element`. Constructing is in line, and
/// assigning is a call that takes longer than copying a word does.
inline void set_string(std::string& element, std::string_view text) {
  std::destroy_at(&element);
  try {
    std::construct_at(&element, text.data(), text.size());
  } catch (const std::exception&) {
    std::construct_at(&element);
    throw;
  }
}

}  // namespace suiro
