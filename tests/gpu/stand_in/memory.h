#pragma once

#include <cstddef>

namespace suiro::cuda::stand_in {

inline constexpr int kMostCards = 8;
/// In place of a card's number.
inline constexpr int kPinned = -1;

struct Block {
  char* begin;
  std::size_t bytes;
  int card;
};

/// Full of NaNs and aligned to 256 bytes, and as near as that allows to a page that faults. Null if
/// there is no room.
char* allocate(int card, std::size_t bytes);
/// False unless a block of that card begins there.
bool release(int card, const void* begin);
std::size_t card_bytes();

/// The block that holds all these bytes, or null.
const Block* block_of(const void* begin, std::size_t bytes);
/// Whether it is mapped, and neither in nor beside a block.
bool is_ordinary_host_memory(const void* address);

/// While one lasts, the calling thread can reach a card's memory.
class Access {
 public:
  explicit Access(int card);
  Access(const Access&) = delete;
  ~Access();

 private:
  int card_;
};

}  // namespace suiro::cuda::stand_in
