// Protobuf's wire format, read in place, for the messages whose bytes must not be copied twice.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/coding.h"

namespace suiro::formats {

enum class WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

struct WireField {
  std::uint64_t number;
  WireType type;
  /// Without its tag or length. A number is therefore just what a packed list of one would be.
  std::string_view value;
  /// With them.
  std::string_view whole;

  bool is_bytes(std::uint64_t wanted) const { return number == wanted && type == WireType::kBytes; }
};

/// Calls `visit(field)` in order. False as soon as that is, or the message turns out malformed.
template <class Visit>
[[nodiscard]] bool visit_fields(std::string_view message, const Visit& visit) {
  while (!message.empty()) {
    const char* const start = message.data();
    const std::uint64_t tag = take_varint(message).value_or(0);
    if (tag < 8) return false;
    const auto type = static_cast<WireType>(tag & 7);
    std::uint64_t size = type == WireType::kFixed32 ? 4 : 8;
    if (type == WireType::kBytes) {
      size = take_varint(message).value_or(UINT64_MAX);
    } else if (type == WireType::kVarint) {
      std::string_view rest = message;
      size = take_varint(rest) ? message.size() - rest.size() : UINT64_MAX;
    } else if (type != WireType::kFixed32 && type != WireType::kFixed64) {
      return false;
    }
    if (size > message.size()) return false;
    const std::string_view value(message.data(), size);
    message.remove_prefix(size);
    if (!visit(WireField{tag >> 3, type, value, {start, message.data()}})) return false;
  }
  return true;
}

inline void append_bytes_field(std::string& out, std::uint64_t number, std::string_view value) {
  append_varint(out, number << 3 | static_cast<unsigned>(WireType::kBytes));
  append_varint(out, value.size());
  out += value;
}

}  // namespace suiro::formats
