#include "memory.h"

#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <map>

#include "stand_in.h"

namespace suiro::cuda::stand_in {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kGuard = 16 * kPage;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

struct Mapping {
  Block block;
  char* pages;
  std::size_t page_bytes;
};

struct Memory {
  Memory() { keys.fill(kUnasked); }

  static constexpr int kUnasked = -2;
  /// By the start of the guard that comes first.
  std::map<const char*, Mapping> mappings;
  std::array<std::size_t, kMostCards> used = {};
  /// A protection key opens and closes all of a card's pages in one instruction. It is -1 on a
  /// processor that has none.
  std::array<int, kMostCards> keys;
  std::array<int, kMostCards> accesses = {};
};

Memory& memory() {
  static auto* const all = new Memory;
  return *all;
}

const Mapping* mapping_of(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  auto after = memory().mappings.upper_bound(byte);
  if (after == memory().mappings.begin()) return nullptr;
  const Mapping& mapping = (--after)->second;
  return byte < mapping.pages + mapping.page_bytes + kGuard ? &mapping : nullptr;
}

void count_access(int card, int change) {
  if (card == kPinned) return;
  const bool was_open = memory().accesses[card] > 0;
  const bool is_open = (memory().accesses[card] += change) > 0;
  if (is_open == was_open) return;
  if (memory().keys[card] >= 0) {
    pkey_set(memory().keys[card], is_open ? 0 : PKEY_DISABLE_ACCESS);
    return;
  }
  for (const auto& [start, mapping] : memory().mappings) {
    if (mapping.block.card != card) continue;
    mprotect(mapping.pages, mapping.page_bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

void close_to_host(const Mapping& mapping) {
  int& key = memory().keys[mapping.block.card];
  if (key == Memory::kUnasked) {
    key = setting("NO_KEYS", 0) != 0 ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
  }
  if (key >= 0) {
    pkey_mprotect(mapping.pages, mapping.page_bytes, PROT_READ | PROT_WRITE, key);
  } else {
    mprotect(mapping.pages, mapping.page_bytes, PROT_NONE);
  }
}

}  // namespace

std::size_t card_bytes() {
  static const std::size_t bytes = static_cast<std::size_t>(setting("MIB", 4096)) << 20;
  return bytes;
}

char* allocate(int card, std::size_t bytes) {
  const std::size_t room =
      card == kPinned ? std::size_t{16} << 30 : card_bytes() - memory().used[card];
  if (bytes > room) return nullptr;
  const std::size_t page_bytes = round_up(bytes, kPage);
  void* start = mmap(nullptr, page_bytes + 2 * kGuard, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  char* pages = static_cast<char*>(start) + kGuard;
  if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, page_bytes + 2 * kGuard);
    return nullptr;
  }
  madvise(pages, page_bytes, MADV_HUGEPAGE);
  std::memset(pages, 0xFF, page_bytes);  // A NaN of every width.
  const Mapping mapping = {
      {pages + page_bytes - round_up(bytes, 256), bytes, card}, pages, page_bytes};
  memory().mappings.emplace(pages - kGuard, mapping);
  if (card != kPinned) {
    memory().used[card] += bytes;
    close_to_host(mapping);
  }
  return mapping.block.begin;
}

bool release(int card, const void* begin) {
  const Mapping* mapping = mapping_of(begin);
  if (mapping == nullptr || mapping->block.begin != begin || mapping->block.card != card) {
    return false;
  }
  if (card != kPinned) memory().used[card] -= mapping->block.bytes;
  char* start = mapping->pages - kGuard;
  munmap(start, mapping->page_bytes + 2 * kGuard);
  memory().mappings.erase(start);
  return true;
}

const Block* block_of(const void* begin, std::size_t bytes) {
  const Mapping* mapping = mapping_of(begin);
  if (mapping == nullptr || begin < mapping->block.begin) return nullptr;
  const std::size_t offset = static_cast<const char*>(begin) - mapping->block.begin;
  const bool fits = offset <= mapping->block.bytes && bytes <= mapping->block.bytes - offset;
  return fits ? &mapping->block : nullptr;
}

bool is_ordinary_host_memory(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  // The heap, the stacks and whatever else is mapped lie between these.
  if (number >> 46 != 1 || mapping_of(address) != nullptr) return false;
  unsigned char is_resident = 0;
  const int status = mincore(reinterpret_cast<void*>(number / kPage * kPage), 1, &is_resident);
  return status == 0 && (is_resident & 1) != 0;
}

Access::Access(int card) : card_(card) { count_access(card, 1); }
Access::~Access() { count_access(card_, -1); }

}  // namespace suiro::cuda::stand_in
