// Making a dataset's elements on other threads, ahead of their reader and in order.
#pragma once

#include <atomic>

#include "data/dataset.h"

namespace suiro::data {

/// How long a node's elements have lately taken to make. It decides which thread makes them, and
/// never what they are. Thread-safe.
class Pace final : public Resource {
 public:
  /// Threads are worth it where an element takes `least_nanos` more than handing it over does,
  /// and always if that is 0.
  explicit Pace(double least_nanos) : least_nanos_(least_nanos), nanos_(kUnmeasuredNanos) {}

  double nanos() const { return nanos_.load(std::memory_order_relaxed); }
  bool is_worth_threads() const {
    return least_nanos_ == 0 ||
           nanos() >= least_nanos_ + handover_nanos_.load(std::memory_order_relaxed);
  }
  /// Returns `make(element)`, and notes the time that it took, waits apart.
  bool time(FunctionRef<bool(Element&)> make, Element& element);

 private:
  static constexpr double kUnmeasuredNanos = 1e6;

  double least_nanos_;
  std::atomic<double> nanos_;
  std::atomic<double> handover_nanos_ = 0;
  std::atomic<int> samples_ = 0;
};

struct ReadAhead {
  /// How many elements may be ready or under way. More are, if `pace` says that they are quick.
  std::int64_t capacity = 1;
  /// If set, the reader makes the elements itself for as long as they are too quick for threads.
  std::shared_ptr<Pace> pace;
  /// Whether reading the input is what `pace` measures. Otherwise `transform` is.
  bool times_input = false;
  /// Whether work starts before the first request.
  bool is_eager = false;

  /// If set, changes each of the input's elements, or returns false to end the dataset.
  std::function<bool(Element&)> transform;
  /// How many calls of `transform` may be at work at once.
  int calls = 1;
  /// Whether one call may draw from a seeded stream more than once.
  bool draws_repeatedly = false;
  /// Whether a call may guess its places in seeded streams, and be made again if it was wrong.
  bool may_guess = false;
};

/// The elements and errors of `input`, in their order. Threads start again in a forked child.
Cursor::Advance read_ahead(Cursor input, ReadAhead settings);

}  // namespace suiro::data
