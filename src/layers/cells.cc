#include <utility>

#include "core/fail.h"
#include "graph/add_node.h"
#include "layers/arithmetic.h"
#include "layers/checks.h"
#include "layers/recurrence.h"
#include "suiro/rnn.h"
#include "suiro/scope.h"

namespace suiro::layers {
namespace {

Nonlinearity or_tanh(const Activation& activation) {
  return activation ? activation : [](Output x) { return call("Tanh", {x}); };
}

void check_state(const Outputs& state, const std::vector<std::int64_t>& sizes) {
  if (state.size() != sizes.size()) {
    fail(Code::kBadValue, "{} has a state of {} tensors, but was given {}; start from zero_state()",
         detail::describe_scope("cell"), sizes.size(), state.size());
  }
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (state[i].shape().is_compatible_with({kUnknown, sizes[i]})) continue;
    fail(Code::kBadValue, "{}: part {} of its state must be [batch,{}], but '{}' has shape {}",
         detail::describe_scope("cell"), i, sizes[i], state[i].name(), state[i].shape());
  }
}

}  // namespace

Cell::~Cell() = default;

RNNResult Cell::operator()(const Input& x, const Outputs& state) const {
  const OpScope inside(scope(graph_with(x)), "", {x, state});
  check_state(state, state_sizes());
  return step(convert(x), state);
}

Outputs Cell::zero_state(const Input& batch_size, DType dtype) const {
  const OpScope inside({}, "zero_state", {batch_size});
  const Extent batch(batch_size);
  Outputs state;
  for (const std::int64_t size : state_sizes()) {
    state.push_back(batched_zeros(batch, Extent(Shape{size}), dtype));
  }
  return state;
}

BasicRNNCell::BasicRNNCell(std::int64_t units, CellOptions options, const Name& name)
    : Cell(name, "basic_rnn_cell"),
      units_(positive(units, "units")),
      options_(std::move(options)) {}

RNNResult BasicRNNCell::step(Output x, const Outputs& state) const {
  const Affine weights = {weight("kernel", {known_size(x, -1) + units_, units_},
                                 options_.kernel_initializer, x.dtype()),
                          weight("bias", {units_}, initializers::zeros(), x.dtype())};
  const Output output = basic_rnn_step(x, state[0], weights, or_tanh(options_.activation));
  return {output, {output}};
}

GRUCell::GRUCell(std::int64_t units, CellOptions options, const Name& name)
    : Cell(name, "gru_cell"), units_(positive(units, "units")), options_(std::move(options)) {}

RNNResult GRUCell::step(Output x, const Outputs& state) const {
  const std::int64_t rows = known_size(x, -1) + units_;
  const auto affine = [&](const std::string& part, std::int64_t columns, const Initializer& bias) {
    return Affine{weight(part + "/kernel", {rows, columns}, options_.kernel_initializer, x.dtype()),
                  weight(part + "/bias", {columns}, bias, x.dtype())};
  };
  const Affine gates = affine("gates", 2 * units_, initializers::ones());
  const Affine candidate = affine("candidate", units_, initializers::zeros());
  const Output output = gru_step(x, state[0], gates, candidate, or_tanh(options_.activation));
  return {output, {output}};
}

LSTMCell::LSTMCell(std::int64_t units, LSTMOptions options, const Name& name)
    : Cell(name, "lstm_cell"), units_(positive(units, "units")), options_(std::move(options)) {
  if (options_.projection) positive(*options_.projection, "projection");
  if (options_.projection_clip && !options_.projection) {
    fail(Code::kBadValue, "an LSTM's projection_clip of {} needs a projection",
         *options_.projection_clip);
  }
}

RNNResult LSTMCell::step(Output x, const Outputs& state) const {
  const auto learned = [&](std::string_view name, const Shape& shape) {
    return weight(name, shape, options_.kernel_initializer, x.dtype());
  };
  LSTMWeights weights = {{learned("kernel", {known_size(x, -1) + output_size(), 4 * units_}),
                          weight("bias", {4 * units_}, initializers::zeros(), x.dtype())},
                         options_.forget_bias};
  if (options_.peepholes) {
    weights.forget_peephole = learned("w_f_diag", {units_});
    weights.input_peephole = learned("w_i_diag", {units_});
    weights.output_peephole = learned("w_o_diag", {units_});
  }
  if (options_.projection)
    weights.projection = learned("projection/kernel", {units_, output_size()});
  if (options_.cell_clip) weights.cell_clip = *options_.cell_clip;
  if (options_.projection_clip) weights.projection_clip = *options_.projection_clip;
  const Outputs next = lstm_step(x, {state[0], state[1]}, weights, or_tanh(options_.activation));
  return {next[0], {next[1], next[2]}};
}

RNNResult dynamic_rnn(const Cell& cell, const Input& x, const RNNOptions& options,
                      const Name& name) {
  const OpScope scope(name, "rnn", {x, options.lengths, options.initial_state});
  cell.scope(default_graph());  // Named now, so that its variables are not under the loop's name.
  const auto start = [&](const Input& batch_size) {
    const Outputs state = options.initial_state.empty() ? cell.zero_state(batch_size, x.dtype())
                                                        : options.initial_state;
    check_state(state, cell.state_sizes());
    return Recurrence::Start{{state.begin(), state.end()}, x.dtype()};
  };
  const auto step = [&](const Outputs& rows, const Outputs& state) {
    const RNNResult result = cell(rows[0], state);
    std::vector<Input> next = {result.output};
    next.insert(next.end(), result.state.begin(), result.state.end());
    return next;
  };
  const Outputs all = run_recurrence(
      {{Extent(Shape{cell.output_size()})}, start, step, options.lengths, options.time_major},
      std::vector{x});
  return {all[0], {all.begin() + 1, all.end()}};
}

}  // namespace suiro::layers
