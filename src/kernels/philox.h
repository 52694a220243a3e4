// Philox 4x32-10 (Salmon et al., 2011): a block of random bits is a function of its position, so
// any part of a stream can be made by any thread.
#pragma once

#include <array>
#include <cstdint>

namespace suiro::kernels {

/// A place in a stream of blocks of four words.
struct Philox {
  using Block = std::array<std::uint32_t, 4>;

  static constexpr int kRounds = 10;
  static constexpr std::uint32_t kMultipliers[2] = {0xD2511F53, 0xCD9E8D57};
  static constexpr std::uint32_t kKeySteps[2] = {0x9E3779B9, 0xBB67AE85};

  Philox skipping(std::uint64_t blocks) const { return {key, stream, position + blocks}; }
  /// The block here.
  Block block() const;

  std::uint64_t key = 0;
  std::uint64_t stream = 0;    ///< The counter's high half.
  std::uint64_t position = 0;  ///< Its low half.
};

/// Writes `count` words, from `start` on.
void philox_words(Philox start, std::int64_t count, std::uint32_t* out);
/// Writes the low 23 bits of each of `count` words, as a fraction.
void philox_fractions(Philox start, std::int64_t count, float* out);

}  // namespace suiro::kernels
