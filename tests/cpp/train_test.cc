// Training through the public API, and the update kernels against naive loops.
#include "kernels/simd_targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include "kernels/update.h"
#include "suiro/array.h"
#include "suiro/error.h"
#include "suiro/linalg.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "suiro/session.h"
#include "suiro/train.h"

namespace suiro {
namespace {

using kernels::Update;
using kernels::UpdateRule;
using Floats = std::vector<float>;

class Training : public testing::Test {
 protected:
  Session start() {
    Session session;
    session.run(global_variables_initializer());
    return session;
  }

  Graph graph_;
  GraphScope scope_{graph_};
};

TEST_F(Training, CountsInEachSessionSeparately) {
  const Variable counter(0, "counter");
  const Output tick = counter.assign(counter + 1);
  Session first = start();
  Session second = start();
  first.run(tick);
  EXPECT_EQ(first.run(tick).item<int>(), 2);
  EXPECT_EQ(second.run(counter).item<int>(), 0);
  EXPECT_THROW(Session().run(counter), Error);
}

TEST_F(Training, AdamLearnsExclusiveOr) {
  graph_.set_seed(1);
  const Output x = placeholder(float32, {kUnknown, 2});
  const Variable hidden({2, 8}, initializers::glorot_uniform(), "hidden");
  const Variable bias({8}, initializers::zeros(), "bias");
  const Variable out({8, 1}, initializers::glorot_uniform(), {.use_resource = true}, "out");
  const Output error =
      matmul(call("Tanh", {matmul(x, hidden) + bias}), out) - Input{{0.0}, {1.0}, {1.0}, {0.0}};
  const Output loss = reduce_mean(error * error);
  const Variable steps(0, {.trainable = false});
  train::Adam adam(train::exponential_decay(0.05, steps, 100, 0.5));
  const Operation step = adam.minimize(loss, {.global_step = steps});

  Session session = start();
  const Tensor inputs = Tensor::of<float>({0, 0, 0, 1, 1, 0, 1, 1}, {4, 2});
  for (int i = 0; i < 300; ++i) session.run(step, {{x, inputs}});
  EXPECT_LT(session.run(loss, {{x, inputs}}).item<float>(), 1e-4);
  EXPECT_EQ(session.run(steps).item<int>(), 300);
  EXPECT_EQ(adam.slot(out, "v").name(), "out/Adam_1");
  EXPECT_TRUE(adam.slot(out, "v").is_resource());
  EXPECT_EQ(adam.variables().size(), 8);
  EXPECT_EQ(trainable_variables(), (std::vector{hidden, bias, out}));
}

TEST_F(Training, ClipsSparseGradientsAndAppliesConstraints) {
  const Variable table(Floats{1, 1, 1});
  const auto at_least_one = [](const Variable& v) { return clip_by_value(v, 1.0, 9.0); };
  const Variable scale(1.0, {.constraint = at_least_one});
  const Output loss = 3 * gather(table, 2) + 4 * scale;
  train::GradientDescent descent(0.5);
  const auto clipped = clip_by_global_norm(train::Optimizer::compute_gradients(loss), 2.5);
  ASSERT_TRUE(clipped[0].gradient.is_sparse());
  const Operation step = descent.apply_gradients(clipped);

  Session session = start();
  session.run(step);
  EXPECT_EQ(session.run(table).to_vector<float>(), (Floats{1, 1, 0.25}));
  EXPECT_EQ(session.run(scale).item<float>(), 1);
}

TEST_F(Training, ADerivedOptimizerNeedsOnlyADenseRule) {
  class SumOfGradients : public train::Optimizer {
   public:
    SumOfGradients() : Optimizer("Sum") {}

   private:
    void create_slots(const std::vector<Variable>& variables) override {
      for (const Variable& variable : variables) add_slot(variable, "sum");
    }
    Operation apply_dense(Output gradient, const Variable& variable) override {
      return variable.assign_sub(slot(variable, "sum").assign_add(gradient)).op();
    }
  };
  const Variable table(Floats{0, 0});
  const Operation step = SumOfGradients().minimize(reduce_sum(gather(table, {1, 1})));
  Session session = start();
  session.run(step);
  session.run(step);
  EXPECT_EQ(session.run(table).to_vector<float>(), (Floats{0, -6}));
}

TEST_F(Training, AveragesAreUnbiasedAndRestorable) {
  const Variable weight(4.0, "weight");
  const Output doubled = weight * 2;
  train::ExponentialMovingAverage averages(0.75, {.zero_debias = true});
  const Operation update = averages.apply({weight, doubled});
  Session session = start();
  session.run(weight.assign(8.0));
  session.run(update);
  EXPECT_FLOAT_EQ(session.run(averages.average(weight)).item<float>(), 5);
  EXPECT_FLOAT_EQ(session.run(averages.average(doubled)).item<float>(), 16);
  EXPECT_EQ(averages.variables_to_restore().at("weight/ExponentialMovingAverage"), weight);
}

TEST_F(Training, VariablesDoNotKeepTheirGraphAlive) {
  std::weak_ptr<const TensorSource> source;
  {
    const GraphScope inner{Graph()};
    source = Variable(1.0).source();
    EXPECT_FALSE(source.expired());
  }
  EXPECT_TRUE(source.expired());
}

Floats uniform(std::int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> draw(0.5, 2);
  Floats values(count);
  for (float& value : values) value = draw(random);
  return values;
}

struct States {
  explicit States(std::int64_t count)
      : values{uniform(count, 1), uniform(count, 2), uniform(count, 3), uniform(count, 4)} {
    // A mean square is at least the square of its mean.
    for (float& mean_square : values[2]) mean_square += 4;
  }

  Update update(UpdateRule rule, const float* operand) {
    return {rule,
            float32,
            {values[0].data(), values[1].data(), values[2].data(), values[3].data()},
            operand,
            {0.125, 0.5, 0.75, 0.25, 0.5, 0.75, 0.25, 0.5, 0.5, 0.25, 0.125, -0.75, 3}};
  }

  std::vector<Floats> values;
};

class UpdateKernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Train, UpdateKernels,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

TEST_P(UpdateKernels, AdamMatchesANaiveLoop) {
  constexpr std::int64_t kCount = 50021;
  const Floats gradient = uniform(kCount, 5);
  States actual(kCount);
  std::vector<Floats> wanted = actual.values;
  kernels::update_all(actual.update(UpdateRule::kAdam, gradient.data()), kCount);

  const float rate = 0.125F * std::sqrt(0.5F) / 0.75F;
  for (std::int64_t i = 0; i < kCount; ++i) {
    const float mean = wanted[1][i] += (gradient[i] - wanted[1][i]) * 0.5F;
    const float square = wanted[2][i] += (gradient[i] * gradient[i] - wanted[2][i]) * 0.25F;
    wanted[0][i] -= mean * rate / (std::sqrt(square) + 0.25F);
  }
  EXPECT_TRUE(actual.values == wanted);
}

TEST_P(UpdateKernels, RowsOnThreadsMatchOneElementAtATime) {
  constexpr std::int64_t kRows = 90;
  constexpr std::int64_t kSize = 83;
  std::vector<std::int64_t> rows(200);
  std::mt19937 random(1);
  for (std::int64_t& row : rows) row = static_cast<std::int64_t>(random() % kRows);
  const Floats gradient = uniform(std::ssize(rows) * kSize, 5);

  for (int index = 0; index <= static_cast<int>(UpdateRule::kAdamax); ++index) {
    const auto rule = static_cast<UpdateRule>(index);
    States actual(kRows * kSize);
    States wanted = actual;
    kernels::update_rows(actual.update(rule, gradient.data()), rows, kSize, kSize);
    const Update single = wanted.update(rule, gradient.data());
    for (std::int64_t i = 0; i < std::ssize(gradient); ++i) {
      kernels::vector_update(rule, float32)(single, rows[i / kSize] * kSize + i % kSize, i, 1);
    }
    EXPECT_TRUE(actual.values == wanted.values) << "rule " << index;
  }
}

TEST_P(UpdateKernels, MinAndMaxKeepNaN) {
  constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
  for (const UpdateRule rule : {UpdateRule::kMin, UpdateRule::kMax}) {
    Floats target(35, 1);
    Floats operand(35, kNaN);
    std::swap_ranges(target.begin(), target.begin() + 9, operand.begin());
    kernels::update_all({rule, float32, {target.data()}, operand.data()}, 35);
    for (const float value : target) EXPECT_TRUE(std::isnan(value));
  }
}

}  // namespace
}  // namespace suiro
