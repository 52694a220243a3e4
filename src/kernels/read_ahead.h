// A kernel that walks a block of rows column by column, or an image window by window, defeats the
// processor's prefetcher. On data that has left the cache, as activations have by the time their
// gradient is taken, it then runs at a fraction of memory's speed. So while it works on one block
// it asks for the next, in the order that that lies in.
#pragma once

#include <cstdint>

namespace suiro::kernels {

/// Asks for the cache line of `base[offset]`, which need not exist.
template <class T>
[[gnu::always_inline]] inline void read_ahead(const T* base, std::int64_t offset) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + offset * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

/// The same for `count` elements from there.
template <class T>
[[gnu::always_inline]] inline void read_ahead(const T* base, std::int64_t offset,
                                              std::int64_t count) {
  constexpr std::int64_t kLine = 64 / sizeof(T);
  for (std::int64_t i = 0; i < count; i += kLine) read_ahead(base, offset + i);
}

}  // namespace suiro::kernels
