// The checksum of TensorFlow's tables, checkpoints and records.
#pragma once

#include <cstdint>
#include <string_view>

namespace suiro::formats {

/// The CRC32C of `bytes`, after those whose CRC32C is `before`.
std::uint32_t crc32c(std::string_view bytes, std::uint32_t before = 0);

/// The form in which files store a checksum.
constexpr std::uint32_t masked(std::uint32_t crc) { return (crc >> 15 | crc << 17) + 0xa282ead8U; }

}  // namespace suiro::formats
