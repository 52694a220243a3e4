// What layers and cells compute, given their weights. The layers of both languages call these,
// which add TensorFlow's nodes to the current name scope.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "suiro/control_flow.h"
#include "suiro/nn.h"

namespace suiro::layers {

/// The value of a `training` argument, unless only a run can tell. Absent is false.
std::optional<bool> known_flag(const Input& training);
/// cond(), which builds only one branch if the flag is known.
Outputs choose(const Input& training, const Branch& if_true, const Branch& if_false);

/// `bias` may be absent.
Output apply_dense(const Input& x, const Input& kernel, const Input& bias);
Output apply_flatten(const Input& x, DataFormat format);

/// Normalises by the mean and variance along `axes`. `offset` and `scale` may be absent.
Output standardize(const Input& x, const Input& axes, const Input& offset, const Input& scale,
                   const Input& epsilon, const Name& name = {});
/// What to subtract from `average` to move it towards `value`, keeping the share `momentum` of it.
Output average_step(const Input& average, const Input& value, const Input& momentum);

struct NormalizationWeights {
  Input scale;
  Input offset;
  Input moving_mean;
  Input moving_variance;
};
struct NormalizedImages {
  Output y;
  /// What the averages are to move towards.
  Output mean;
  Output variance;
  /// It is 1 outside training, and no output if it is known not to be training.
  Output momentum;
};
NormalizedImages normalize_images(const Input& x, const NormalizationWeights& weights,
                                  const Input& training, const Input& momentum, double epsilon,
                                  DataFormat format);

using Nonlinearity = std::function<Output(Output)>;

/// Applied to a cell's input and its last output, side by side.
struct Affine {
  Input kernel;
  Input bias;
};

// These two give the output, which is also the next state.

Output basic_rnn_step(const Input& x, const Input& state, const Affine& weights,
                      const Nonlinearity& activation);
/// The columns of `gates` are the reset gate, then the update gate.
Output gru_step(const Input& x, const Input& state, const Affine& gates, const Affine& candidate,
                const Nonlinearity& activation);

struct LSTMWeights {
  /// The columns are the input gate, the candidate, the forget gate and the output gate.
  Affine gates;
  Input forget_bias;
  /// These may be absent.
  Input input_peephole = {};
  Input forget_peephole = {};
  Input output_peephole = {};
  Input cell_clip = {};
  Input projection = {};
  Input projection_clip = {};
};

// An LSTM's state is its memory and its output: two tensors, or one that holds them side by side.
// These give the output, followed by the next state in the same form.

Outputs lstm_step(const Input& x, const std::vector<Input>& state, const LSTMWeights& weights,
                  const Nonlinearity& activation);
/// As lstm_step() with nothing that may be absent, in the nodes of TensorFlow's BasicLSTMCell.
Outputs basic_lstm_step(const Input& x, const std::vector<Input>& state, const Affine& gates,
                        const Input& forget_bias, const Nonlinearity& activation);

}  // namespace suiro::layers
