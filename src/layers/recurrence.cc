#include "layers/recurrence.h"

#include "core/elements.h"
#include "core/fail.h"
#include "graph/add_node.h"
#include "suiro/array.h"
#include "suiro/debug.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "suiro/tensor_array.h"

namespace suiro::layers {
namespace {

/// No tensor if the sizes are partly unknown.
Output as_vector(const Extent& extent) {
  if (!extent.tensor) return extent.known.is_known() ? constant(extent.known, int32) : Output();
  const int rank = extent.tensor.shape().rank();
  if (rank != 0 && rank != 1) {
    fail(Code::kBadValue, "a size must be a scalar or a vector, but '{}' has shape {}",
         extent.tensor.name(), extent.tensor.shape());
  }
  return rank == 1 ? extent.tensor : call("ExpandDims", {extent.tensor, 0});
}

void check_sequences(const Outputs& sequences) {
  if (sequences.empty()) {
    fail(Code::kBadValue, "inputs is empty; it must hold a tensor of shape [batch, time, ...]");
  }
  for (const Output x : sequences) {
    const Shape& shape = x.shape();
    if (shape.rank() < 3 || !shape.slice(2, shape.rank()).is_known()) {
      fail(Code::kBadValue,
           "{}: an RNN's input has a batch axis, a time axis and further axes of known size, but "
           "'{}' has shape {}",
           detail::describe_scope("dynamic_rnn"), x.name(), shape);
    }
    if (!shape.slice(0, 2).is_compatible_with(sequences[0].shape().slice(0, 2))) {
      fail(Code::kBadValue, "inputs differ in batch size or length: '{}' is {}, and '{}' is {}",
           sequences[0].name(), sequences[0].shape(), x.name(), shape);
    }
  }
}

Output swap_batch_and_time(Output x) {
  const Output later = range(2, rank(x));
  const Output swapped = transpose(x, concat({{1, 0}, later}, 0), "transpose");
  Shape shape = x.shape();
  if (shape.has_rank()) std::swap(shape[0], shape[1]);
  swapped.set_shape(shape);
  return swapped;
}

Input batch_size_of(const Outputs& sequences) {
  for (const Output x : sequences) {
    if (x.shape()[1] != kUnknown) return x.shape()[1];
  }
  return subscript(shape(sequences[0]), {1});
}

Output length_vector(const Input& lengths) {
  const Output vector = identity(cast(lengths, int32), "sequence_length");
  if (!vector.shape().is_compatible_with({kUnknown})) {
    fail(Code::kBadValue, "sequence_length has shape {}; it must be [batch_size]", vector.shape());
  }
  return vector;
}

Output one_for_each_example(Output lengths, const Input& batch_size) {
  const Output actual = shape(lengths);
  const Output expected = convert(std::vector{batch_size}, {}, "stack");
  const Output fits = reduce_all(call("Equal", {actual, expected}));
  const ControlDependencies checked(
      {assert_that(fits, {"sequence_length must have shape", expected, "but has shape", actual})});
  return identity(lengths, "CheckSeqLen");
}

/// Its variables are the time, the flow of each output, and the state.
class RecurrentLoop {
 public:
  /// The first axis of `sequences` is time.
  RecurrentLoop(const Recurrence& recurrence, const Outputs& sequences, Output lengths, DType dtype)
      : recurrence_(recurrence), sequences_(sequences), lengths_(lengths), dtype_(dtype) {}

  Outputs run(const std::vector<Input>& state) {
    const Shape time_and_batch = sequences_[0].shape().slice(0, 2);
    const Output count = subscript(shape(sequences_[0]), {0});
    const Extent batch(batch_size_of(sequences_));
    for (const Extent& size : recurrence_.output_sizes) {
      zeros_.push_back(zeros(batched_shape(batch, size), dtype_));
    }
    if (lengths_) reduce_min(lengths_);
    const Output longest = lengths_ ? reduce_max(lengths_) : count;
    std::vector<Input> initial = {constant(0, {}, {}, "time")};

    for (const Extent& size : recurrence_.output_sizes) {
      const Shape row = Shape{time_and_batch[1]}.concat(size.known);
      initial.emplace_back(
          results_.emplace_back(dtype_, count, TensorArrayOptions{.element_shape = row}).flow());
    }
    for (const Output x : sequences_) {
      sources_.emplace_back(x.dtype(), count, TensorArrayOptions{.element_shape = row_shape(x)});
    }
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      sources_[i] = sources_[i].unstack(sequences_[i]);
    }
    initial.insert(initial.end(), state.begin(), state.end());

    const Output end = call("Minimum", {count, call("Maximum", {1, longest})});
    Outputs last = while_loop(
        [&](const Outputs& now) { return now[0] < end; },
        [&](const Outputs& now) { return advance(now); }, initial,
        {.maximum_iterations = count, .parallel_iterations = recurrence_.parallel_iterations});
    last.erase(last.begin());
    for (std::size_t i = 0; i < results_.size(); ++i) {
      last[i] = results_[i].with_flow(last[i]).stack();
    }
    for (std::size_t i = 0; i < results_.size(); ++i) {
      last[i].set_shape(static_batched_shape(Extent(time_and_batch), recurrence_.output_sizes[i]));
    }
    return last;
  }

 private:
  static Shape row_shape(Output x) { return x.shape().slice(1, x.shape().rank()); }

  std::vector<Input> advance(const Outputs& now) const {
    const Output time = now[0];
    const Outputs state(now.begin() + 1 + std::ssize(results_), now.end());
    Outputs rows;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      rows.emplace_back(sources_[i].read(time)).set_shape(row_shape(sequences_[i]));
    }
    const Output finished = lengths_ ? time >= lengths_ : Output();
    std::vector<Input> next = recurrence_.step(rows, state);
    if (next.size() != now.size() - 1) {
      fail(Code::kBadValue, "the cell has {} outputs and {} tensors of state, but gave {} in all",
           results_.size(), state.size(), next.size());
    }
    if (finished) hold_finished(finished, state, next);
    for (std::size_t i = 0; i < results_.size(); ++i) {
      next[i] = results_[i].with_flow(now[i + 1]).write(time, next[i]).flow();
    }
    next.insert(next.begin(), time + 1);
    return next;
  }

  /// Gives finished sequences an output of zeros and their old state. A scalar has no rows to hold.
  void hold_finished(Output finished, const Outputs& state, std::vector<Input>& next) const {
    for (std::size_t i = 0; i < next.size(); ++i) {
      const Output idle = i < zeros_.size() ? zeros_[i] : state[i - zeros_.size()];
      if (idle.shape().rank() == 0) continue;
      const Output held = call("Select", {finished, idle, next[i]});
      held.set_shape(idle.shape());
      next[i] = held;
    }
  }

  const Recurrence& recurrence_;
  const Outputs& sequences_;
  Output lengths_;
  DType dtype_;
  Outputs zeros_;
  std::vector<TensorArray> sources_;
  std::vector<TensorArray> results_;
};

}  // namespace

Extent::Extent(const Input& sizes) {
  if (!sizes.is_literal()) tensor = convert(sizes);
  if (const Tensor value = tensor ? tensor.static_value() : sizes.static_value()) {
    known = to_integers(value);
  } else {
    known = tensor.shape().rank() == 0 ? Shape{kUnknown} : Shape::unknown();
  }
}

Output batched_shape(const Extent& batch, const Extent& size) {
  std::vector<Input> pieces;
  for (const Extent* extent : {&batch, &size}) {
    const Output piece = as_vector(*extent);
    if (!piece) {
      fail(Code::kBadValue,
           "a state or output cannot have size {}; for a batch size that is unknown until the run, "
           "pass tf.shape(x)[0]",
           extent->known);
    }
    pieces.emplace_back(piece);
  }
  return concat(pieces, 0);
}

Shape static_batched_shape(const Extent& batch, const Extent& size) {
  as_vector(batch);
  as_vector(size);
  return batch.known.concat(size.known);
}

Output batched_zeros(const Extent& batch, const Extent& size, DType dtype) {
  const Output result = zeros(batched_shape(batch, size), dtype);
  result.set_shape(static_batched_shape(batch, size));
  return result;
}

Outputs run_recurrence(const Recurrence& recurrence, const std::vector<Input>& sequences) {
  Outputs inputs;
  for (const Input& x : sequences) inputs.push_back(convert(x));
  check_sequences(inputs);
  if (!recurrence.time_major) {
    for (Output& x : inputs) x = swap_batch_and_time(x);
  }
  Output lengths = recurrence.lengths ? length_vector(recurrence.lengths) : Output();
  const Input batch_size = batch_size_of(inputs);
  const Recurrence::Start start = recurrence.start(batch_size);
  if (lengths) lengths = one_for_each_example(lengths, batch_size);
  Outputs results = RecurrentLoop(recurrence, inputs, lengths, start.output_dtype).run(start.state);
  for (std::size_t i = 0; i < recurrence.output_sizes.size() && !recurrence.time_major; ++i) {
    results[i] = swap_batch_and_time(results[i]);
  }
  return results;
}

}  // namespace suiro::layers
