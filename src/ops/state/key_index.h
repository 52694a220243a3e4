// The hash index of a lookup table. It is flat, and finds many keys at once, because a large
// table's time goes to cache misses.
#pragma once

#include <cstdint>
#include <vector>

#include "core/function_ref.h"
#include "suiro/tensor.h"

namespace suiro {

/// Numbers distinct strings or integers from 0, with no gaps.
class KeyIndex {
 public:
  static constexpr std::int64_t kAbsent = -1;

  explicit KeyIndex(DType dtype) : keys_(dtype, {0}), slots_(1) {}

  DType dtype() const { return keys_.dtype(); }
  std::int64_t size() const { return size_; }
  /// In the order of their numbers, until the next change.
  Tensor keys() const { return keys_.view(0, {size_}); }

  /// The number of each of `keys`, or kAbsent. It uses threads.
  std::vector<std::int64_t> find(const Tensor& keys) const;
  /// Calls `visit(i, number, is_new)` for each of `keys` in turn, once it has been added.
  void add(const Tensor& keys, FunctionRef<void(std::int64_t, std::int64_t, bool)> visit);
  /// The last key takes the number of one that is removed, and `renumber(from, to)` is called.
  void remove(const Tensor& keys, FunctionRef<void(std::int64_t, std::int64_t)> renumber);

 private:
  struct Slot {
    std::uint64_t hash = 0;
    std::int64_t number = kAbsent;
  };

  /// Calls `visit(i, hash)` for each of `keys` in [begin, end), with its slot on its way to the
  /// cache.
  template <class Visit>
  void for_each_hash(const Tensor& keys, std::int64_t begin, std::int64_t end,
                     const Visit& visit) const;
  /// The slot that has key `i` of `keys`, or the free one where it belongs.
  std::size_t place_of(const Tensor& keys, std::int64_t i, std::uint64_t hash) const;
  void reserve(std::int64_t count);
  void vacate(std::size_t place);

  Tensor keys_;
  std::int64_t size_ = 0;
  /// A power of two, of which at most half are taken.
  std::vector<Slot> slots_;
};

/// Makes `storage`, a vector, hold at least `size` elements, and keeps those that it has.
void grow_storage(Tensor& storage, std::int64_t size);

}  // namespace suiro
