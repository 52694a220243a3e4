#include "formats/crc32c.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <nmmintrin.h>
#define SUIRO_CRC_TARGET __attribute__((target("sse4.2")))
#elif defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#define SUIRO_CRC_TARGET
#endif

namespace suiro::formats {
namespace {

// Polynomials are held with x^0 in the top bit.
constexpr std::uint32_t kPolynomial = 0x82f63b78;

constexpr std::uint32_t times_x(std::uint32_t value) {
  return value >> 1 ^ ((value & 1) != 0 ? kPolynomial : 0);
}

/// Entry [k][b] is the remainder of byte b followed by k zero bytes.
constexpr auto kTables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t value = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) value = times_x(value);
      table[byte] = value;
    }
  }
  return tables;
}();

std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

std::uint32_t add_bytes(std::uint32_t state, std::string_view bytes) {
  for (const char byte : bytes) {
    state = state >> 8 ^ kTables[0][(state ^ static_cast<std::uint8_t>(byte)) & 0xff];
  }
  return state;
}

#ifdef SUIRO_CRC_TARGET

constexpr std::uint32_t multiply(std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  for (; a != 0; a <<= 1, b = times_x(b)) product ^= (a >> 31) * b;
  return product;
}

// The instruction takes three cycles but can start on each, so three lanes run side by side.
constexpr std::size_t kLaneBytes = 8192;
/// x^(8 kLaneBytes), which carries a state past one lane.
constexpr std::uint32_t kPastLane = [] {
  std::uint32_t power = times_x(0x80000000);
  for (std::size_t bits = 1; bits < 8 * kLaneBytes; bits *= 2) power = multiply(power, power);
  return power;
}();

SUIRO_CRC_TARGET std::uint64_t add_word(std::uint64_t state, const char* bytes) {
#ifdef __x86_64__
  return _mm_crc32_u64(state, word_at(bytes));
#else
  return __crc32cd(static_cast<std::uint32_t>(state), word_at(bytes));
#endif
}

SUIRO_CRC_TARGET std::uint32_t hardware_crc32c(std::string_view bytes, std::uint32_t before) {
  std::uint64_t state = ~before;
  for (; bytes.size() >= 3 * kLaneBytes; bytes.remove_prefix(3 * kLaneBytes)) {
    std::uint64_t second = 0;
    std::uint64_t third = 0;
    for (const char* at = bytes.data(); at < bytes.data() + kLaneBytes; at += 8) {
      state = add_word(state, at);
      second = add_word(second, at + kLaneBytes);
      third = add_word(third, at + 2 * kLaneBytes);
    }
    state = multiply(kPastLane, multiply(kPastLane, state) ^ second) ^ third;
  }
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) state = add_word(state, bytes.data());
  return ~add_bytes(state, bytes);
}

#endif

}  // namespace

std::uint32_t portable_crc32c(std::string_view bytes, std::uint32_t before) {
  std::uint32_t state = ~before;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t word = word_at(bytes.data()) ^ state;
    state = 0;
    for (int i = 0; i < 8; ++i) state ^= kTables[7 - i][word >> (8 * i) & 0xff];
  }
  return ~add_bytes(state, bytes);
}

std::uint32_t crc32c(std::string_view bytes, std::uint32_t before) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("sse4.2")) return hardware_crc32c(bytes, before);
  return portable_crc32c(bytes, before);
#elif defined(SUIRO_CRC_TARGET)
  return hardware_crc32c(bytes, before);
#else
  return portable_crc32c(bytes, before);
#endif
}

}  // namespace suiro::formats
