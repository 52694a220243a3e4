// Each statement adds its nodes in TensorFlow's order, which one C++ expression would not promise.
#include "layers/arithmetic.h"

#include <numeric>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/clip.h"
#include "suiro/linalg.h"
#include "suiro/math.h"

namespace suiro::layers {
namespace {

using Inputs = std::vector<Input>;

double number_in(const Input& literal) {
  const Tensor value =
      literal.kind() == Input::Kind::kLiteral ? literal.literal() : literal.static_value();
  return value.cast(float64).item<double>();
}

Output logistic(const Input& x) { return call("Sigmoid", {x}); }

Output apply_affine(const Affine& weights, const Input& x, const Input& recurrent) {
  return bias_add(matmul(concat({x, recurrent}, 1), weights.kernel), weights.bias);
}

Output clip_magnitude(Output x, const Input& limit) {
  if (!limit) return x;
  return clip_by_value(x, limit.is_literal() ? Input(-number_in(limit)) : Input(-limit), limit);
}

Outputs lstm_result(Output memory, Output output, bool is_joined) {
  if (is_joined) return {output, concat({memory, output}, 1)};
  return {output, memory, output};
}

}  // namespace

std::optional<bool> known_flag(const Input& training) {
  if (!training) return false;
  const Tensor value = training.static_value();
  if (!value) return std::nullopt;
  if (value.size() == 1 && value.dtype() != DType::kString) {
    const auto number = value.cast(float64).item<double>();
    if (number == 0 || number == 1 || !training.is_literal()) return number != 0;
  }
  fail(Code::kBadType, "training is {}; it must be a bool or a boolean tensor", value.to_string(8));
}

Outputs choose(const Input& training, const Branch& if_true, const Branch& if_false) {
  const std::optional<bool> known = known_flag(training);
  if (!known) return cond(training, if_true, if_false);
  Outputs results;
  for (const Input& result : *known ? if_true() : if_false()) results.push_back(convert(result));
  return results;
}

Output apply_dense(const Input& x, const Input& kernel, const Input& bias) {
  const Output input = convert(x);
  const int rank = input.shape().rank();
  if (rank < 2) {
    fail(Code::kBadValue,
         "a dense layer needs a batch axis and a feature axis, but '{}' has shape {}; reshape it",
         input.name(), input.shape());
  }
  Output y;
  if (rank == 2) {
    y = matmul(cast(input, kernel.dtype()), kernel);
  } else {
    y = tensordot(input, kernel, std::vector{rank - 1}, std::vector{0});
    y.set_shape(input.shape().slice(0, rank - 1).concat({kernel.shape().dim(1)}));
  }
  return bias ? bias_add(y, bias) : y;
}

Output apply_flatten(const Input& x, DataFormat format) {
  Output input = convert(x);
  const int rank = input.shape().rank();
  if (rank < 1) {
    fail(Code::kBadValue, "flatten needs a batch axis, but '{}' has shape {}; set its shape",
         input.name(), input.shape());
  }
  if (format == DataFormat::kChannelsFirst && rank > 1) {
    std::vector<int> order(rank);
    std::iota(order.begin() + 1, order.end(), 2);
    order.back() = 1;
    input = transpose(input, order, "transpose");
  }
  const Shape sizes = input.shape();
  const Input batch = sizes[0] > 0 ? Input(sizes[0]) : Input(subscript(shape(input), {0}));
  const Output flat = reshape(input, {batch, -1});
  flat.set_shape({sizes[0], sizes.slice(1, rank).size()});
  return flat;
}

Output standardize(const Input& x, const Input& axes, const Input& offset, const Input& scale,
                   const Input& epsilon, const Name& name) {
  const auto [mean, variance] = moments(x, axes, true);
  const Output y = batch_normalization(x, mean, variance, offset, scale, epsilon, name);
  y.set_shape(x.shape());
  return y;
}

Output average_step(const Input& average, const Input& value, const Input& momentum) {
  const Input rest = momentum.is_literal() ? Input(1 - number_in(momentum)) : Input(1.0 - momentum);
  const Output decay = cast(convert(rest, {}, "decay"), average.dtype());
  const Output gap = average - cast(value, average.dtype());
  return gap * decay;
}

NormalizedImages normalize_images(const Input& x, const NormalizationWeights& weights,
                                  const Input& training, const Input& momentum, double epsilon,
                                  DataFormat format) {
  const auto normalize = [&](const Input& mean, const Input& variance) {
    const BatchNorm result =
        fused_batch_norm(x, weights.scale, weights.offset, {mean, variance, epsilon, format});
    return Inputs{result.y, result.mean, result.variance};
  };
  const Outputs results = choose(
      training, [&] { return normalize({}, {}); },
      [&] { return normalize(weights.moving_mean, weights.moving_variance); });
  const Output kept = choose(
      known_flag(training).has_value() ? Input(true) : training, [&] { return Inputs{momentum}; },
      [] { return Inputs{1.0}; })[0];
  return {results[0], results[1], results[2], known_flag(training) == false ? Output() : kept};
}

Output basic_rnn_step(const Input& x, const Input& state, const Affine& weights,
                      const Nonlinearity& activation) {
  return activation(apply_affine(weights, x, state));
}

Output gru_step(const Input& x, const Input& state, const Affine& gates, const Affine& candidate,
                const Nonlinearity& activation) {
  const Outputs both = split(logistic(apply_affine(gates, x, state)), 2, 1);
  const Output reset = both[0];
  const Output update = both[1];
  const Output proposed = activation(apply_affine(candidate, x, reset * state));
  const Output kept = update * state;
  return kept + (1 - update) * proposed;
}

Outputs lstm_step(const Input& x, const Inputs& state, const LSTMWeights& weights,
                  const Nonlinearity& activation) {
  const bool is_joined = state.size() == 1;
  const std::int64_t units = weights.gates.bias.shape().dim(0) / 4;
  const std::int64_t width = weights.projection ? weights.projection.shape().dim(1) : units;
  const Input memory = is_joined ? call("Slice", {state[0], {0, 0}, {-1, units}}) : state.at(0);
  const Input last = is_joined ? call("Slice", {state[0], {0, units}, {-1, width}}) : state.at(1);
  const auto gate = [](Output logits, const Input& peephole, const Input& seen) {
    return logistic(peephole ? logits + peephole * seen : logits);
  };
  const Outputs parts = split(apply_affine(weights.gates, x, last), 4, 1);
  const Output kept =
      gate(parts[2] + weights.forget_bias, weights.forget_peephole, memory) * memory;
  const Output write = gate(parts[0], weights.input_peephole, memory);
  const Output next = clip_magnitude(kept + write * activation(parts[1]), weights.cell_clip);
  const Output read = gate(parts[3], weights.output_peephole, next);
  Output output = read * activation(next);
  if (weights.projection) {
    output = clip_magnitude(matmul(output, weights.projection), weights.projection_clip);
  }
  return lstm_result(next, output, is_joined);
}

Outputs basic_lstm_step(const Input& x, const Inputs& state, const Affine& gates,
                        const Input& forget_bias, const Nonlinearity& activation) {
  const bool is_joined = state.size() == 1;
  const Output axis = constant(1);
  const Inputs last = is_joined ? Input(split(state[0], 2, axis)).items() : state;
  const Outputs parts = split(apply_affine(gates, x, last.at(1)), 4, axis);
  const Output keep = logistic(call("Add", {parts[2], convert(forget_bias, parts[2].dtype())}));
  const Output kept = call("Mul", {last[0], keep});
  const Output written = call("Mul", {logistic(parts[0]), activation(parts[1])});
  const Output memory = call("Add", {kept, written});
  return lstm_result(memory, call("Mul", {activation(memory), logistic(parts[3])}), is_joined);
}

}  // namespace suiro::layers
