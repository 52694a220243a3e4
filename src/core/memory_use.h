// Following the memory of tensors and scratch space. Blocks under a kilobyte are not counted.
#pragma once

#include <cstddef>

namespace suiro {

/// The bytes in blocks that are allocated now.
std::size_t memory_in_use();

/// Is called on the allocating or freeing thread, by one thread at a time.
class MemoryListener {
 public:
  virtual void allocated(const void* block, std::size_t bytes) noexcept = 0;
  /// Also for blocks that are older than the listener.
  virtual void freed(const void* block) noexcept = 0;

 protected:
  ~MemoryListener() = default;
};

/// Null for none. Once this returns, the last listener is called no more.
void set_memory_listener(MemoryListener* listener);

}  // namespace suiro
