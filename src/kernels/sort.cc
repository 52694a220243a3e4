#include "kernels/sort.h"

#include <array>
#include <numeric>
#include <utility>

#include "core/memory.h"

namespace suiro::kernels {
namespace {

/// Counts the keys that go before each, which for a few costs less than mispredicted branches.
void sort_few(std::span<const std::uint64_t> keys, std::int64_t* positions) {
  for (std::int64_t i = 0; i < std::ssize(keys); ++i) {
    std::int64_t rank = 0;
    for (std::int64_t k = 0; k < i; ++k) rank += static_cast<std::int64_t>(keys[k] <= keys[i]);
    for (std::int64_t k = i + 1; k < std::ssize(keys); ++k)
      rank += static_cast<std::int64_t>(keys[k] < keys[i]);
    positions[rank] = i;
  }
}

}  // namespace

/// A radix sort, from the lowest byte, of those bytes in which the keys differ.
void sort_positions(std::span<std::uint64_t> keys, std::int64_t* positions) {
  constexpr std::int64_t kMostCompared = 48;
  const std::int64_t count = std::ssize(keys);
  if (count <= kMostCompared) return sort_few(keys, positions);
  std::iota(positions, positions + count, 0);
  if (std::is_sorted(keys.begin(), keys.end())) return;
  const std::uint64_t least = *std::min_element(keys.begin(), keys.end());
  std::uint64_t differing = 0;
  for (std::uint64_t& key : keys) differing |= key -= least;

  const Scratch<std::uint64_t> spare_keys(count);
  const Scratch<std::int64_t> spare_positions(count);
  std::uint64_t* key_sides[] = {keys.data(), spare_keys.data()};
  std::int64_t* position_sides[] = {positions, spare_positions.data()};
  int side = 0;
  for (int shift = std::countr_zero(differing); shift < 64 && differing >> shift != 0; shift += 8) {
    const std::uint64_t* from = key_sides[side];
    const std::int64_t* from_positions = position_sides[side];
    side = 1 - side;
    std::array<std::int64_t, 256> next = {};
    for (std::int64_t i = 0; i < count; ++i) ++next[from[i] >> shift & 255];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t place = next[from[i] >> shift & 255]++;
      key_sides[side][place] = from[i];
      position_sides[side][place] = from_positions[i];
    }
  }
  if (side == 1) std::copy_n(spare_positions.data(), count, positions);
}

}  // namespace suiro::kernels
