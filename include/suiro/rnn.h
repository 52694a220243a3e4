// Recurrent cells, and the loop that runs one over a sequence:
//
//   const auto [outputs, state] = layers::dynamic_rnn(layers::LSTMCell(128), x, {.lengths = n});
//
// Variables have the names and the order of gates that TensorFlow's checkpoints have.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "suiro/control_flow.h"
#include "suiro/layers.h"

#pragma GCC visibility push(default)

namespace suiro::layers {

struct RNNResult {
  Output output;
  Outputs state;
};

/// One step of a recurrence. Derive from it for a cell of your own.
class Cell : public Layer {
 public:
  ~Cell() override;

  virtual std::int64_t output_size() const = 0;
  /// The width of each tensor of the state.
  virtual std::vector<std::int64_t> state_sizes() const = 0;

  /// `x` is [batch, features], and each of `state` is [batch, its width].
  RNNResult operator()(const Input& x, const Outputs& state) const;
  Outputs zero_state(const Input& batch_size, DType dtype = float32) const;

 protected:
  using Layer::Layer;
  Cell(const Cell&) = default;
  Cell& operator=(const Cell&) = default;

  /// Called within the cell's scope, with a state of the right shapes.
  virtual RNNResult step(Output x, const Outputs& state) const = 0;
};

using Activation = std::function<Output(Output)>;

struct CellOptions {
  /// tanh if empty.
  Activation activation = {};
  Initializer kernel_initializer = initializers::glorot_uniform();
};

/// output = state = activation(matmul(concat(x, state), kernel) + bias).
class BasicRNNCell : public Cell {
 public:
  explicit BasicRNNCell(std::int64_t units, CellOptions options = {}, const Name& name = {});
  std::int64_t output_size() const override { return units_; }
  std::vector<std::int64_t> state_sizes() const override { return {units_}; }

 protected:
  RNNResult step(Output x, const Outputs& state) const override;

 private:
  std::int64_t units_;
  CellOptions options_;
};

/// A gated recurrent unit. Its state is its output.
class GRUCell : public Cell {
 public:
  explicit GRUCell(std::int64_t units, CellOptions options = {}, const Name& name = {});
  std::int64_t output_size() const override { return units_; }
  std::vector<std::int64_t> state_sizes() const override { return {units_}; }

 protected:
  RNNResult step(Output x, const Outputs& state) const override;

 private:
  std::int64_t units_;
  CellOptions options_;
};

struct LSTMOptions {
  /// tanh if empty.
  Activation activation = {};
  Initializer kernel_initializer = initializers::glorot_uniform();
  /// Added to the forget gate.
  double forget_bias = 1;
  /// Lets the gates see the memory.
  bool peepholes = false;
  /// Limits the magnitude of the memory.
  std::optional<double> cell_clip = {};
  /// Multiplies the output by a matrix of this many columns.
  std::optional<std::int64_t> projection = {};
  std::optional<double> projection_clip = {};
};

/// A long short-term memory. Its state is its memory, then its output.
class LSTMCell : public Cell {
 public:
  explicit LSTMCell(std::int64_t units, LSTMOptions options = {}, const Name& name = {});
  std::int64_t output_size() const override { return options_.projection.value_or(units_); }
  std::vector<std::int64_t> state_sizes() const override { return {units_, output_size()}; }

 protected:
  RNNResult step(Output x, const Outputs& state) const override;

 private:
  std::int64_t units_;
  LSTMOptions options_;
};

struct RNNOptions {
  /// Each example's number of steps. Past it the outputs are zero and the state stays as it is.
  Input lengths = {};
  /// Zeros if empty.
  Outputs initial_state = {};
  /// The first two axes of the input and the output are [time, batch], which saves two transposes.
  bool time_major = false;
};

/// Runs `cell` over `x`, which is [batch, time, features], in a loop whose length each run decides.
/// Gives every step's output, and the last state.
RNNResult dynamic_rnn(const Cell& cell, const Input& x, const RNNOptions& options = {},
                      const Name& name = {});

}  // namespace suiro::layers

#pragma GCC visibility pop
