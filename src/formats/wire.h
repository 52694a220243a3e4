// Protobuf's wire format, read in place, for the messages whose bytes must not be copied twice.
#pragma once

#include <algorithm>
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

/// Reads the tag or length at `at`, and moves past it. UINT64_MAX if it is cut off or too long.
[[gnu::always_inline]] inline std::uint64_t take_wire_size(const char*& at, const char* end) {
  if (at != end && (*at & 0x80) == 0) [[likely]] {
    return *at++;
  }
  std::uint64_t value = 0;
  for (int shift = 0; shift < 35 && at != end; shift += 7) {
    value |= static_cast<std::uint64_t>(*at & 0x7f) << shift;
    if ((*at++ & 0x80) == 0) return value;
  }
  return UINT64_MAX;
}

/// Calls `visit(field)` in order. False as soon as that is, or the message turns out malformed.
template <class Visit>
[[nodiscard, gnu::always_inline]] inline bool visit_fields(std::string_view message,
                                                           const Visit& visit) {
  const char* const end = message.data() + message.size();
  for (const char* at = message.data(); at != end;) {
    const char* const start = at;
    const std::uint64_t tag = take_wire_size(at, end);
    const auto type = static_cast<WireType>(tag & 7);
    std::uint64_t size = type == WireType::kFixed32 ? 4 : 8;
    if (type == WireType::kBytes) [[likely]] {
      size = take_wire_size(at, end);
    } else if (type == WireType::kVarint) {
      size = std::find_if(at, end, [](char byte) { return (byte & 0x80) == 0; }) - at + 1;
    } else if (type != WireType::kFixed32 && type != WireType::kFixed64) {
      return false;
    }
    if (tag < 8 || size > static_cast<std::uint64_t>(end - at)) return false;
    const std::string_view value(at, size);
    at += size;
    if (!visit(WireField{tag >> 3, type, value, {start, at}})) return false;
  }
  return true;
}

inline void append_bytes_field(std::string& out, std::uint64_t number, std::string_view value) {
  append_varint(out, number << 3 | static_cast<unsigned>(WireType::kBytes));
  append_varint(out, value.size());
  out += value;
}

}  // namespace suiro::formats
