// The loop of dynamic_rnn, over flat lists of tensors, for the cells of both languages. Random
// initial values depend on how many nodes precede them, so these functions add the nodes that
// TensorFlow's do, a few unused ones included.
#pragma once

#include <functional>
#include <vector>

#include "suiro/control_flow.h"

namespace suiro::layers {

/// Some axes of a state or an output: their sizes, or a scalar or vector that computes them.
struct Extent {
  explicit Extent(Shape sizes) : known(std::move(sizes)) {}
  explicit Extent(const Input& sizes);

  Shape known;
  Output tensor = {};
};

/// The sizes of `batch` and then of `size`, as a vector.
Output batched_shape(const Extent& batch, const Extent& size);
/// What is known of that while the graph is built.
Shape static_batched_shape(const Extent& batch, const Extent& size);
Output batched_zeros(const Extent& batch, const Extent& size, DType dtype);

struct Recurrence {
  struct Start {
    std::vector<Input> state;
    DType output_dtype;
  };

  std::vector<Extent> output_sizes;
  /// Given the batch size, which is a number if it is known.
  std::function<Start(const Input& batch_size)> start;
  /// Given a row of each sequence and the state, gives the outputs followed by the next state.
  std::function<std::vector<Input>(const Outputs& rows, const Outputs& state)> step;

  Input lengths = {};
  bool time_major = false;
  int parallel_iterations = 32;
};

/// The outputs of all steps, followed by the last state.
Outputs run_recurrence(const Recurrence& recurrence, const std::vector<Input>& sequences);

}  // namespace suiro::layers
