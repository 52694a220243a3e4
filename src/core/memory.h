// Memory for tensors and kernels' scratch space. Blocks are recycled, most recently freed
// first, since fresh pages cost more than most kernels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace suiro {

inline constexpr std::size_t kAlignment = 64;

struct Block {
  void* data = nullptr;
  std::size_t capacity = 0;
};

/// At least `bytes`, aligned to kAlignment. Throws kResourceExhausted.
Block allocate_block(std::size_t bytes);
void free_block(Block block) noexcept;
/// As allocate_block, but prefers a block that this thread used last, and so has in its cache.
Block allocate_scratch(std::size_t bytes);
void free_scratch(Block block) noexcept;
/// Returns the recycled blocks to the system.
void release_cached_blocks() noexcept;

/// `a * b`, for sizes. Throws kResourceExhausted if it overflows.
std::int64_t checked_product(std::int64_t a, std::int64_t b);

/// Uninitialised, aligned working space for `count` numbers.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::int64_t count)
      : block_(allocate_scratch(checked_product(count, sizeof(T)))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { free_scratch(block_); }

  T* data() const { return static_cast<T*>(block_.data); }
  T& operator[](std::int64_t index) const { return data()[index]; }

 private:
  Block block_;
};

}  // namespace suiro
