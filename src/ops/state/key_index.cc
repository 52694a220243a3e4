#include "ops/state/key_index.h"

#include <farmhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/elements.h"
#include "core/parallel.h"

namespace suiro {
namespace {

/// No two integers have the same hash, since each step can be undone.
[[gnu::always_inline]] inline std::uint64_t hash_of_key(const Tensor& keys, std::int64_t i) {
  if (keys.dtype() == DType::kString) {
    const std::string& text = keys.data<std::string>()[i];
    return util::Fingerprint64(text.data(), text.size());
  }
  std::uint64_t x =
      keys.dtype() == int64 ? keys.data<std::int64_t>()[i] : keys.data<std::int32_t>()[i];
  x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
  return x ^ x >> 32;
}

}  // namespace

template <class Visit>
void KeyIndex::for_each_hash(const Tensor& keys, std::int64_t begin, std::int64_t end,
                             const Visit& visit) const {
  constexpr std::int64_t kAhead = 32;
  const std::size_t mask = slots_.size() - 1;
  std::array<std::uint64_t, kAhead> hashes{};
  for (; begin < end; begin += kAhead) {
    const std::int64_t count = std::min(kAhead, end - begin);
    for (std::int64_t i = 0; i < count; ++i) {
      hashes[i] = hash_of_key(keys, begin + i);
      __builtin_prefetch(&slots_[hashes[i] & mask]);
    }
    for (std::int64_t i = 0; i < count && dtype() == DType::kString; ++i) {
      const Slot& slot = slots_[hashes[i] & mask];
      if (slot.number != kAbsent) __builtin_prefetch(keys_.data<std::string>() + slot.number);
    }
    for (std::int64_t i = 0; i < count; ++i) visit(begin + i, hashes[i]);
  }
}

[[gnu::always_inline]] inline std::size_t KeyIndex::place_of(const Tensor& keys, std::int64_t i,
                                                             std::uint64_t hash) const {
  for (std::size_t place = hash;; ++place) {
    place &= slots_.size() - 1;
    const Slot& slot = slots_[place];
    if (slot.number == kAbsent) return place;
    if (slot.hash == hash && (dtype() != DType::kString || keys_.data<std::string>()[slot.number] ==
                                                               keys.data<std::string>()[i])) {
      return place;
    }
  }
}

std::vector<std::int64_t> KeyIndex::find(const Tensor& keys) const {
  std::vector<std::int64_t> numbers(keys.size());
  const bool has_strings = dtype() == DType::kString;
  const std::size_t mask = slots_.size() - 1;
  const double nanos_each = has_strings ? 30 : 10;
  parallel_for(keys.size(), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for_each_hash(keys, begin, end, [&](std::int64_t i, std::uint64_t hash) {
      // Which of its first two slots has a key cannot be predicted, so that takes no branch.
      const Slot& first = slots_[hash & mask];
      const Slot& likely = slots_[(hash + static_cast<int>(first.hash != hash)) & mask];
      const bool is_settled = !has_strings && likely.hash == hash && likely.number != kAbsent;
      numbers[i] = is_settled ? likely.number : slots_[place_of(keys, i, hash)].number;
    });
  });
  return numbers;
}

void KeyIndex::reserve(std::int64_t count) {
  grow_storage(keys_, count);
  if (2 * count <= std::ssize(slots_)) return;
  std::vector<Slot> larger(std::bit_ceil(2 * static_cast<std::size_t>(count)));
  for (const Slot& slot : slots_) {
    if (slot.number == kAbsent) continue;
    std::size_t place = slot.hash;
    while (larger[place &= larger.size() - 1].number != kAbsent) ++place;
    larger[place] = slot;
  }
  slots_.swap(larger);
}

void KeyIndex::add(const Tensor& keys, FunctionRef<void(std::int64_t, std::int64_t, bool)> visit) {
  reserve(size_ + keys.size());
  for_each_hash(keys, 0, keys.size(), [&](std::int64_t i, std::uint64_t hash) {
    Slot& slot = slots_[place_of(keys, i, hash)];
    const bool is_new = slot.number == kAbsent;
    if (is_new) {
      copy_elements(keys, i, keys_, size_, 1);
      slot = {hash, size_++};
    }
    visit(i, slot.number, is_new);
  });
}

/// Moves back the later keys whose search would otherwise end at the gap.
void KeyIndex::vacate(std::size_t place) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t next = (place + 1) & mask; slots_[next].number != kAbsent;
       next = (next + 1) & mask) {
    if (((next - slots_[next].hash) & mask) < ((next - place) & mask)) continue;
    slots_[place] = slots_[next];
    place = next;
  }
  slots_[place] = {};
}

void KeyIndex::remove(const Tensor& keys, FunctionRef<void(std::int64_t, std::int64_t)> renumber) {
  for_each_hash(keys, 0, keys.size(), [&](std::int64_t i, std::uint64_t hash) {
    const std::size_t place = place_of(keys, i, hash);
    const std::int64_t freed = slots_[place].number;
    if (freed == kAbsent) return;
    vacate(place);
    const std::int64_t last = --size_;
    if (freed == last) return;
    slots_[place_of(keys_, last, hash_of_key(keys_, last))].number = freed;
    copy_elements(keys_, last, keys_, freed, 1);
    renumber(last, freed);
  });
}

void grow_storage(Tensor& storage, std::int64_t size) {
  if (size <= storage.size()) return;
  Tensor larger(storage.dtype(), {std::max(size, 2 * storage.size())});
  copy_elements(storage, 0, larger, 0, storage.size());
  storage = larger;
}

}  // namespace suiro
