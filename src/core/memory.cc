#include "core/memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/fail.h"
#include "core/memory_use.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef SUIRO_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace suiro {
namespace {

// Smaller blocks are kept by each thread, with no lock.
constexpr std::size_t kSmallestCached = 1024;
constexpr std::size_t kLargest = std::size_t{1} << 46;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr int kClassesPerDoubling = 8;
constexpr int kClasses = 48 * kClassesPerDoubling;
// A block up to twice as large as was asked for will do.
constexpr int kClassesSearched = kClassesPerDoubling + 1;

int size_class(std::size_t bytes) {
  const int shift = static_cast<int>(std::bit_width(bytes - 1)) - 4;
  return shift * kClassesPerDoubling + static_cast<int>((bytes - 1) >> shift) - kClassesPerDoubling;
}

std::size_t class_capacity(int index) {
  const std::size_t steps = index % kClassesPerDoubling + kClassesPerDoubling + 1;
  return steps << (index / kClassesPerDoubling);
}

/// Aligned memory from malloc, whose own aligned calls bypass its per-thread cache. The distance
/// to malloc's pointer is kept just before the result. Null if there is no room.
void* system_allocate(std::size_t bytes, std::size_t stagger) {
  auto* base = static_cast<char*>(std::malloc(bytes + kAlignment + stagger));
  if (base == nullptr) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(base);
  const auto offset = static_cast<std::uint16_t>(kAlignment - address % kAlignment + stagger);
  std::memcpy(base + offset - sizeof offset, &offset, sizeof offset);
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * kHugePage) {
    const std::size_t skipped = kHugePage - address % kHugePage;
    madvise(base + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
  return base + offset;
}

void system_free(void* data) {
  std::uint16_t offset = 0;
  std::memcpy(&offset, static_cast<char*>(data) - sizeof offset, sizeof offset);
  std::free(static_cast<char*>(data) - offset);
}

/// Free blocks by size. It grows only while it holds under 1.5 times the most ever in use at once.
class BlockCache {
 public:
  static BlockCache& instance() {
    static BlockCache* const cache = [] {
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().mutex_.unlock(); });
      return new BlockCache;
    }();
    return *cache;
  }

  Block take(std::size_t bytes) {
    const int wanted = size_class(bytes);
    const std::lock_guard lock(mutex_);
    for (int index = wanted; index < wanted + kClassesSearched; ++index) {
      if (lists_[index].head != nullptr) return lend(pop(index), index, bytes);
    }
    trim_to(peak_bytes_ + peak_bytes_ / 2);
    const std::size_t capacity = class_capacity(wanted);
    // Large blocks would otherwise all start at one offset in a page, and so share cache sets.
    const std::size_t stagger = capacity >= 65536 ? clock_ % 13 * 5 * kAlignment : 0;
    void* data = system_allocate(capacity, stagger);
    if (data == nullptr) {
      trim_to(0);
      data = system_allocate(capacity, stagger);
    }
    return data == nullptr ? Block{} : lend(data, wanted, bytes);
  }

  void give_back(Block block) {
    FreeList& list = lists_[size_class(block.capacity)];
    const std::lock_guard lock(mutex_);
    if (listener_ != nullptr) listener_->freed(block.data);
    *static_cast<void**>(block.data) = list.head;
    list.head = block.data;
    lent_bytes_ -= block.capacity;
    cached_bytes_ += block.capacity;
  }

  /// Returns how many bytes it freed.
  std::size_t clear() {
    const std::lock_guard lock(mutex_);
    const std::size_t freed = cached_bytes_;
    trim_to(0);
    peak_bytes_ = lent_bytes_;
    return freed;
  }

  std::size_t lent_bytes() {
    const std::lock_guard lock(mutex_);
    return lent_bytes_;
  }

  void set_listener(MemoryListener* listener) {
    const std::lock_guard lock(mutex_);
    listener_ = listener;
  }

 private:
  struct FreeList {
    void* head = nullptr;
    std::uint64_t last_used = 0;
  };

  void* pop(int index) {
    void* data = lists_[index].head;
    lists_[index].head = *static_cast<void**>(data);
    cached_bytes_ -= class_capacity(index);
    return data;
  }

  Block lend(void* data, int index, std::size_t bytes) {
    if (listener_ != nullptr) listener_->allocated(data, bytes);
    lists_[index].last_used = ++clock_;
    lent_bytes_ += class_capacity(index);
    peak_bytes_ = std::max(peak_bytes_, lent_bytes_);
    return {data, class_capacity(index)};
  }

  /// Frees blocks of the sizes that were least recently asked for.
  void trim_to(std::size_t bytes) {
    while (cached_bytes_ > bytes) {
      int stalest = -1;
      for (int index = 0; index < kClasses; ++index) {
        if (lists_[index].head == nullptr) continue;
        if (stalest < 0 || lists_[index].last_used < lists_[stalest].last_used) stalest = index;
      }
      while (cached_bytes_ > bytes && lists_[stalest].head != nullptr) system_free(pop(stalest));
    }
  }

  std::mutex mutex_;
  std::array<FreeList, kClasses> lists_;
  std::size_t cached_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::uint64_t clock_ = 0;
  MemoryListener* listener_ = nullptr;
};

/// A few free blocks of each small size. It has no destructor, so that it can be used at any point
/// of a thread's exit.
class SmallBlocks {
 public:
  static SmallBlocks& of_this_thread() {
    thread_local SmallBlocks blocks;
    return blocks;
  }

  Block take(std::size_t bytes) {
    const std::size_t index = bytes / kAlignment;
    const std::size_t capacity = (index + 1) * kAlignment - 1;
    if (heads_[index] == nullptr) {
      thread_local const EmptyAtExit guard;
      return {system_allocate(capacity, 0), capacity};
    }
    --counts_[index];
    return {std::exchange(heads_[index], *static_cast<void**>(heads_[index])), capacity};
  }

  void give_back(Block block) {
    const std::size_t index = block.capacity / kAlignment;
    if (counts_[index] >= limit_) return system_free(block.data);
    ++counts_[index];
    *static_cast<void**>(block.data) = std::exchange(heads_[index], block.data);
  }

 private:
  static constexpr std::size_t kSizes = kSmallestCached / kAlignment;

  struct EmptyAtExit {
    EmptyAtExit() { of_this_thread().limit_ = 64; }
    ~EmptyAtExit() {
      SmallBlocks& blocks = of_this_thread();
      blocks.limit_ = 0;
      for (void*& head : blocks.heads_) {
        while (head != nullptr) system_free(std::exchange(head, *static_cast<void**>(head)));
      }
    }
  };

  std::array<void*, kSizes> heads_ = {};
  std::array<int, kSizes> counts_ = {};
  int limit_ = 0;
};

/// The last few blocks of scratch space that a thread used. Through the shared cache they would
/// pass between threads, and each of their lines between the threads' caches.
class RecentScratch {
 public:
  static constexpr std::size_t kLargestKept = std::size_t{1} << 20;

  static RecentScratch& of_this_thread() {
    thread_local RecentScratch recent;
    return recent;
  }

  ~RecentScratch() { clear(); }

  /// The smallest that is large enough, or no block.
  Block take(std::size_t bytes) {
    for (Block& block : blocks_) {
      if (block.capacity >= bytes) return std::exchange(block, {});
    }
    return {};
  }

  /// Makes room by freeing the smallest.
  void give_back(Block block) {
    const auto is_smaller = [](const Block& a, const Block& b) { return a.capacity < b.capacity; };
    std::sort(blocks_.begin(), blocks_.end(), is_smaller);
    if (is_smaller(blocks_[0], block)) std::swap(blocks_[0], block);
    free_block(block);
    std::sort(blocks_.begin(), blocks_.end(), is_smaller);
  }

  void clear() {
    for (Block& block : blocks_) free_block(std::exchange(block, {}));
  }

 private:
  std::array<Block, 4> blocks_;
};

/// Tells AddressSanitizer that only the first `bytes` of a recycled block may be used.
Block limit_use(Block block, [[maybe_unused]] std::size_t bytes) {
#ifdef SUIRO_ADDRESS_SANITIZER
  if (block.data != nullptr) {
    __asan_poison_memory_region(block.data, block.capacity);
    __asan_unpoison_memory_region(block.data, bytes);
  }
#endif
  return block;
}

bool is_kept_by_thread(std::size_t bytes) {
  return bytes >= kSmallestCached && bytes <= RecentScratch::kLargestKept;
}

}  // namespace

Block allocate_block(std::size_t bytes) {
  Block block;
  if (bytes < kSmallestCached) {
    block = SmallBlocks::of_this_thread().take(bytes);
  } else if (bytes <= kLargest) {
    block = BlockCache::instance().take(bytes);
  }
  if (block.data == nullptr) fail(Code::kResourceExhausted, "cannot allocate {} bytes", bytes);
  return limit_use(block, bytes);
}

void free_block(Block block) noexcept {
  limit_use(block, sizeof(void*));  // A free list runs through the blocks.
  if (block.capacity >= kSmallestCached) {
    BlockCache::instance().give_back(block);
  } else if (block.data != nullptr) {
    SmallBlocks::of_this_thread().give_back(block);
  }
}

Block allocate_scratch(std::size_t bytes) {
  if (is_kept_by_thread(bytes)) {
    const Block block = RecentScratch::of_this_thread().take(bytes);
    if (block.data != nullptr) return limit_use(block, bytes);
  }
  return allocate_block(bytes);
}

void free_scratch(Block block) noexcept {
  limit_use(block, 0);
  if (is_kept_by_thread(block.capacity)) return RecentScratch::of_this_thread().give_back(block);
  free_block(block);
}

void release_cached_blocks() noexcept {
  RecentScratch::of_this_thread().clear();
  [[maybe_unused]] const std::size_t freed = BlockCache::instance().clear();
#ifdef __GLIBC__
  // By itself, malloc returns only the largest blocks and the top of its heap.
  if (freed >= 8 * kHugePage) malloc_trim(0);
#endif
}

std::size_t memory_in_use() { return BlockCache::instance().lent_bytes(); }

void set_memory_listener(MemoryListener* listener) {
  BlockCache::instance().set_listener(listener);
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail(Code::kResourceExhausted, "cannot allocate {} times {} elements or bytes", a, b);
  }
  return product;
}

}  // namespace suiro
