#pragma once

#include <deque>
#include <optional>

#include "core/mutex.h"
#include "data/element.h"

namespace suiro::data {

/// A bounded queue of elements. Its waits end when the current run must stop. Thread-safe.
class Queue final : public Resource {
 public:
  enum class Kind : std::uint8_t { kFifo, kPadding, kShuffle };

  /// `attrs` are those of the op that makes this kind.
  Queue(Kind kind, const Attrs& attrs);

  const std::vector<DType>& dtypes() const { return dtypes_; }
  std::int64_t size();
  bool is_closed();

  /// Waits for room for each in turn. Throws kCancelled if the queue is closed.
  void enqueue(std::span<Element> elements);
  /// Waits for `count` elements. Once the queue is closed and has fewer, it gives those if there
  /// are at least `least`, and otherwise throws kOutOfRange. A call that throws takes nothing.
  std::vector<Element> dequeue(std::int64_t count, std::int64_t least);
  /// As dequeue(), with the elements joined along a new first axis.
  Element dequeue_batch(std::int64_t count, std::int64_t least);
  /// Refuses new elements. Those being enqueued still arrive, unless `cancel_pending`.
  void close(bool cancel_pending);

 private:
  void check(const Element& element) const;
  bool is_finished() const { return is_closed_ && (is_cancelled_ || !has_writers()); }
  bool has_writers() const { return writers_ > 0 && writers_generation_ == fork_generation(); }
  bool can_take() const { return std::ssize(elements_) > (is_finished() ? 0 : reserve_); }
  void wait_to_take(std::unique_lock<Mutex>& lock);
  Element take();

  Kind kind_;
  std::vector<DType> dtypes_;
  std::vector<Shape> shapes_;
  std::int64_t capacity_;
  /// How many elements stay behind, to be mixed with later ones.
  std::int64_t reserve_ = 0;
  std::optional<RandomWords> random_;

  /// These keep the elements of one call together.
  Turn writing_;
  Turn reading_;
  Mutex mutex_;
  ConditionVariable has_room_;
  ConditionVariable has_elements_;
  std::deque<Element> elements_;
  int writers_ = 0;
  /// A forked child has none of its parent's writers.
  std::uint64_t writers_generation_ = 0;
  bool was_fed_ = false;
  bool has_warned_ = false;
  bool is_closed_ = false;
  bool is_cancelled_ = false;
};

}  // namespace suiro::data
