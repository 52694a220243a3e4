// Ordering by keys, and finding places among sorted values.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>

namespace suiro::kernels {

/// An unsigned number of T's size that compares as `value` does, with NaN greatest.
template <class T>
auto order_key(T value) {
  using Key = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr int kTop = 8 * sizeof(Key) - 1;
  if constexpr (std::is_floating_point_v<T>) {
    // Adding zero makes -0 and +0 one value.
    const auto bits = std::bit_cast<Key>(value + T(0));
    return static_cast<Key>((bits ^ ((Key{0} - (bits >> kTop)) | Key{1} << kTop)) |
                            (Key{0} - Key{std::isnan(value)}));
  } else {
    return static_cast<Key>(static_cast<Key>(value) ^ Key{std::is_signed_v<T>} << kTop);
  }
}

/// Writes the positions of `keys` from the least to the greatest, equal ones in their own order. It
/// runs on the calling thread, and overwrites the keys.
void sort_positions(std::span<std::uint64_t> keys, std::int64_t* positions);

/// For each of `count` values, how many of `sorted` are less than it or, with `kUpper`, are not
/// greater. Several searches go side by side and take no branches, so their loads overlap.
template <bool kUpper, class T, class Place>
void find_places(std::span<const T> sorted, const T* values, std::int64_t count, Place* places) {
  constexpr std::int64_t kTogether = 8;
  if (sorted.empty()) return void(std::fill_n(places, count, 0));
  if (count == 1 && sorted.size() <= kTogether) {
    const auto is_beyond = [&](T edge) { return kUpper ? !(*values < edge) : edge < *values; };
    *places = static_cast<Place>(std::count_if(sorted.begin(), sorted.end(), is_beyond));
    return;
  }

  for (std::int64_t done = 0; done < count; done += kTogether) {
    const std::int64_t searches = std::min(kTogether, count - done);
    std::int64_t first[kTogether] = {};
    T sought[kTogether] = {};
    std::copy_n(values + done, searches, sought);
    const auto step = [&](std::int64_t probe, std::int64_t advance) {
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < kTogether; ++i) {
        const T edge = sorted[first[i] + probe];
        const bool is_beyond = kUpper ? !(sought[i] < edge) : edge < sought[i];
        first[i] += advance & -static_cast<std::int64_t>(is_beyond);
      }
    };
    for (std::int64_t size = std::ssize(sorted); size > 1; size -= size / 2)
      step(size / 2 - 1, size / 2);
    step(0, 1);
    for (std::int64_t i = 0; i < searches; ++i) places[done + i] = static_cast<Place>(first[i]);
  }
}

}  // namespace suiro::kernels
