// Layers, cells, losses and metrics.
#include <cmath>

#include "support.h"

namespace suiro::test {
namespace {

using Layers = Model;
using Cells = Model;
using Losses = Model;
using Metrics = Model;

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

TEST_F(Layers, ShareTheirWeightsAndHaveTensorFlowsNames) {
  const layers::Dense first(2, {.kernel_initializer = initializers::constant({1., 2., 3., 4.}),
                                .bias_initializer = initializers::ones()});
  const Output matrix = first({{1.0, 1.0}});
  const Output cube = first(reshape(constant({1.0, 0.0, 0.0, 1.0}), {1, 2, 2}));
  layers::Dense(3, {.use_bias = false})(matrix);
  EXPECT_EQ(names_of(global_variables()), (Names{"dense/kernel", "dense/bias", "dense_1/kernel"}));
  EXPECT_EQ(cube.shape(), (Shape{1, 2, 2}));
  EXPECT_EQ(first.variable("bias"), first.variables()[1]);
  Session session = started();
  expect_near(session.run(matrix), {5, 7});
  expect_near(session.run(cube), {2, 3, 4, 5});
}

TEST_F(Layers, NameWhatDoesNotFit) {
  const layers::Dense layer(2);
  expect_error(Code::kBadKey, "call it first", [&] { layer.variable("kernel"); });
  expect_error(Code::kBadValue, "layers_test.cc", [&] { layer(placeholder(float32, {4, -1})); });
  expect_error(Code::kBadType, "cast it", [&] { layer(zeros({4, 3}, int32)); });
  layer(zeros({4, 3}));
  expect_error(Code::kBadValue, "[3,2], but this input needs a float32 one of shape [5,2]", [&] {
    layer(zeros({4, 5}));
  });
  expect_error(Code::kBadValue, "units to be positive, not 0", [] { layers::Dense(0); });
  expect_error(Code::kBadType, "training is 2", [] { layers::Dropout(0.5)(zeros({2}), 2); });
}

TEST_F(Layers, Convolve) {
  const layers::ConvLayerOptions sums = {.padding = Padding::kValid,
                                         .kernel_initializer = initializers::ones(),
                                         .bias_initializer = initializers::ones()};
  const Output x = range(6.0);
  const Output image = layers::Conv2D(1, 2, sums)(reshape(x, {1, 2, 3, 1}));
  const Output line = layers::Conv1D(1, 5, sums)(reshape(x, {1, 6, 1}));
  const Output flat = layers::flatten(reshape(x, {1, 2, 3}), DataFormat::kChannelsFirst);
  Session session = started();
  expect_near(session.run(image), {9, 13});
  expect_near(session.run(line), {11, 16});
  expect_near(session.run(flat), {0, 3, 1, 4, 2, 5});
  EXPECT_EQ(layers::flatten(placeholder(float32, {-1, 2, 3})).shape(), (Shape{-1, 6}));
}

TEST_F(Layers, BatchNormalizationMovesItsAveragesOnlyInTraining) {
  const layers::BatchNormalization layer({.momentum = 0.5, .epsilon = 1});
  const Output training = placeholder(DType::kBool, {});
  const Output y = layer({{1.0}, {3.0}}, training);
  EXPECT_EQ(y.shape(), (Shape{2, 1}));
  EXPECT_EQ(trainable_variables().size(), 2);
  const Operation step = train::GradientDescent(0).minimize(reduce_sum(y));
  Session session = started();
  const double root = std::sqrt(2.0);
  expect_near(session.run(y, {{training, false}}), {1 / root, 3 / root});
  expect_near(session.run(layer.variable("moving_mean")), {0});
  expect_near(session.run({y, step}, {{training, true}})[0], {-1 / root, 1 / root});
  expect_near(session.run(layer.variable("moving_mean")), {1});
  expect_near(session.run(layer.variable("moving_variance")), {1.5});
  expect_near(session.run(y, {{training, false}}), {0, 2 / std::sqrt(2.5)});
}

TEST_F(Layers, NormalizeEmbedAndDrop) {
  const Output normal = layers::LayerNormalization(0)({{1.0, 3.0}, {10.0, 30.0}});
  const Output rows =
      layers::Embedding(3, 1, {.initializer = initializers::constant({5., 6., 7.})})({2, 0});
  const layers::Dropout drop(0.5);
  const Output kept = drop(ones({1000}), true);
  Session session = started();
  expect_near(session.run(normal), {-1, 1, -1, 1});
  expect_near(session.run(rows), {7, 5});
  expect_near(session.run(reduce_max(kept)), {2});
  expect_near(session.run(zero_fraction(kept)), {0.5}, 0.1);
  expect_near(session.run(drop(ones({2}), false)), {1, 1});
}

TEST_F(Cells, FollowTheirFormulas) {
  const Initializer half = initializers::constant(0.5);
  const Output x = constant({{2.0}});
  const Output last = constant({{-1.0}});
  const auto plain = layers::BasicRNNCell(1, {.kernel_initializer = half})(x, {last});
  const auto gru = layers::GRUCell(1, {.kernel_initializer = half})(x, {last});
  const auto lstm = layers::LSTMCell(1, {.kernel_initializer = half})(x, {x, last});
  Session session = started();
  expect_near(session.run(plain.output), {std::tanh(0.5)});
  const double gate = logistic(1.5);
  expect_near(session.run(gru.output), {-gate + (1 - gate) * std::tanh(1 - gate / 2)});
  const double memory = 2 * logistic(1.5) + logistic(0.5) * std::tanh(0.5);
  expect_near(session.run(lstm.state[0]), {memory});
  expect_near(session.run(lstm.output), {logistic(0.5) * std::tanh(memory)});
}

TEST_F(Cells, LoopAsTheyWouldUnrolledAndStopAtEachLength) {
  const layers::LSTMCell cell(4, {.peepholes = true, .cell_clip = 1, .projection = 2});
  const Output x = random_normal({2, 3, 5});
  const auto looped = layers::dynamic_rnn(cell, x, {.lengths = {3, 1}});
  EXPECT_EQ(looped.output.shape(), (Shape{2, 3, 2}));
  EXPECT_EQ(cell.variables()[0].name(), "rnn/lstm_cell/kernel");

  Outputs state = cell.zero_state(2);
  Outputs outputs;
  Outputs memories;
  for (const Output row : unstack(x, 1)) {
    const layers::RNNResult next = cell(row, state);
    state = next.state;
    outputs.push_back(next.output);
    memories.push_back(state[0]);
  }
  const Output mask = expand_dims(sequence_mask({3, 1}, 3, float32), -1);
  const Output last = stack({subscript(memories[2], {0}), subscript(memories[0], {1})});
  const auto all = started().run({looped.output, stack(outputs, 1) * mask, looped.state[0], last});
  expect_near(all[0], numbers(all[1]));
  expect_near(all[2], numbers(all[3]));

  expect_error(Code::kBadValue, "a state of 2 tensors, but was given 1",
               [&] { layers::dynamic_rnn(cell, x, {.initial_state = {state[0]}}); });
  expect_error(Code::kBadValue, "a time axis", [&] { layers::dynamic_rnn(cell, zeros({2, 5})); });
}

/// Its output is a weighted sum of its inputs so far.
class Accumulating : public layers::Cell {
 public:
  Accumulating() : Cell({}, "sum") {}
  std::int64_t output_size() const override { return 1; }
  std::vector<std::int64_t> state_sizes() const override { return {1}; }

 protected:
  layers::RNNResult step(Output x, const Outputs& state) const override {
    const Output sum = state[0] + x * weight("factor", {}, initializers::ones(), float32);
    return {sum, {sum}};
  }
};

TEST_F(Cells, OfYourOwnAreTrainedThroughTheLoop) {
  const Accumulating cell;
  const Output x = placeholder(float32, {-1, -1, 1});
  const auto result = layers::dynamic_rnn(cell, x, {.time_major = true});
  const Output loss = losses::mean_squared_error({{12.0}}, result.state[0]);
  const Operation step = train::GradientDescent(0.01).minimize(loss);
  const Tensor steps = Tensor::of<float>({1, 2, 3}, {3, 1, 1});
  Session session = started();
  expect_near(session.run(result.output, {{x, steps}}), {1, 3, 6});
  for (int i = 0; i < 20; ++i) session.run(step, {{x, steps}});
  expect_near(session.run(cell.variable("factor")), {2});
}

TEST_F(Losses, WeighAndReduce) {
  using enum losses::Reduction;
  const Input labels = {0.0, 0.0, 0.0};
  const Input predictions = {1.0, -2.0, 4.0};
  Session session;
  const auto reduced = [&](losses::Reduction reduction) {
    return session.run(losses::absolute_difference(labels, predictions, {{3., 1., 0.}, reduction}));
  };
  expect_near(reduced(kNone), {3, 2, 0});
  expect_near(reduced(kSum), {5});
  expect_near(reduced(kMean), {1.25});
  expect_near(reduced(kSumOverBatchSize), {5.0 / 3});
  expect_near(reduced(kSumByNonzeroWeights), {2.5});
  expect_near(session.run(losses::huber_loss(labels, predictions, 2.0)), {8.5 / 3});
  expect_near(session.run(losses::sparse_softmax_cross_entropy({1}, {{0.0, 0.0}})), {std::log(2)});
  expect_error(Code::kBadValue, "have shape [3], but the predictions",
               [&] { losses::mean_squared_error(labels, zeros({2})); });
  expect_error(Code::kBadValue, "[2] and [3]", [&] {
    losses::hinge_loss(labels, predictions, {.weights = {1.0, 2.0}});
  });
}

TEST_F(Metrics, AccumulateInLocalVariables) {
  const Output labels = placeholder(int32, {-1});
  const Output scores = placeholder(float32, {-1});
  const metrics::Metric right = metrics::accuracy(labels, scores > 0.5);
  const metrics::Metric precision = metrics::precision(labels, scores > 0.5);
  const metrics::Metric area = metrics::auc(labels, scores);
  EXPECT_TRUE(global_variables().empty());
  EXPECT_EQ(local_variables()[0].name(), "accuracy/total");

  Session session = started();
  const auto add = [&](const Tensor& wanted, const Tensor& given) {
    return session.run({right.update, precision.update, area.update},
                       {{labels, wanted}, {scores, given}})[0];
  };
  expect_near(add(Tensor::of({1, 0}), Tensor::of({0.9F, 0.1F})), {1});
  expect_near(add(Tensor::of({1, 0}), Tensor::of({0.6F, 0.7F})), {0.75});
  expect_near(session.run(precision.value), {2.0 / 3});
  expect_near(session.run(area.value), {0.75});
  expect_error(Code::kInvalidArgument, "must be in [0, 1]",
               [&] { add(Tensor::of({1}), Tensor::of({2.F})); });
  session.run(local_variables_initializer());
  expect_near(session.run(right.value), {0});
  expect_near(session.run(metrics::confusion_matrix({0, 1, 1}, {1, 1, 1})), {0, 1, 0, 2});
}

}  // namespace
}  // namespace suiro::test
