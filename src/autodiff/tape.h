#pragma once

#include "graph/flow_context.h"

namespace suiro {

/// Ties a loop to the loop that computes its gradient. The forward loop counts its iterations and
/// pushes the values that are asked for on stacks; the gradient loop counts down and pops them.
/// Control edges keep pushes and pops in step for any executor that follows TensorFlow's rules.
class Tape {
 public:
  /// Adds a counter to `forward`, and begins its gradient loop in the current context. The caller
  /// adds the other variables.
  static Tape& record(detail::LoopContext& forward);
  explicit Tape(detail::LoopContext& forward);

  detail::LoopContext& backward() const { return *backward_; }
  /// Lets `mirror`, which lies in the gradient loop, use the values of `forward`.
  void connect(detail::FlowContext& mirror, const detail::FlowContext& forward);

 private:
  /// A loop's counter, and the node that holds back its next value.
  struct Clock {
    Operation tick;
    Operation barrier;
  };

  static Clock close_counter(detail::LoopContext& loop, int index, int step);
  Output recall(detail::FlowContext& mirror, Output value);

  detail::LoopContext& forward_;
  detail::LoopContext* backward_ = nullptr;
  Clock forward_clock_;
  Clock backward_clock_;
};

}  // namespace suiro
