// How a kernel's threads share its work.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "device/fusion/computation.h"

namespace suiro::device {

inline constexpr std::int64_t kBlockThreads = 256;
/// About as many threads as a large card runs at once.
inline constexpr std::int64_t kCardThreads = std::int64_t{1} << 18;
/// Below this size, positions are 32-bit, with room for a last block's overshoot.
inline constexpr std::int64_t kMaxNarrowSize = (std::int64_t{1} << 31) - (1 << 16);

/// The threads that fold one row together. Where a row is contiguous they are neighbours, and
/// elsewhere neighbours take neighbouring rows, so that loads coalesce either way.
inline std::int64_t lanes_of(const Domain& domain) {
  const auto lanes_for = [&](std::int64_t each) {
    return static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>((domain.length + each - 1) / each)));
  };
  if (domain.inner == 1) {
    return std::min(kBlockThreads,
                    std::max(lanes_for(8), std::min<std::int64_t>(lanes_for(2), 32)));
  }
  if (domain.length <= 32 || domain.rows() >= kCardThreads / 2) return 1;
  return domain.length >= 128 && domain.rows() <= 1024 ? 32 : 8;
}

/// The greatest length that one kernel should fold.
inline std::int64_t longest_reduction(const Domain& domain) {
  const std::int64_t lanes = lanes_of(domain);
  return lanes * (domain.rows() * lanes >= kCardThreads ? 512 : domain.inner == 1 ? 64 : 32);
}

}  // namespace suiro::device
