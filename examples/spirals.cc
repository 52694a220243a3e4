// Trains a small network with Adam to tell three intertwined spirals apart.

#include <cmath>
#include <iostream>
#include <numbers>
#include <random>
#include <vector>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

constexpr int kArms = 3;

struct Batch {
  Tensor points;
  Tensor arms;
};

Batch draw(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> radius(0.1F, 1);
  std::normal_distribution<float> noise(0, 0.2F);
  std::vector<float> points;
  std::vector<int> arms;
  for (int i = 0; i < count; ++i) {
    arms.push_back(i % kArms);
    const float r = radius(random);
    const float angle = 2 * std::numbers::pi_v<float> * (r + 1.0F * arms.back() / kArms);
    const float blurred = angle + noise(random);
    points.insert(points.end(), {r * std::cos(blurred), r * std::sin(blurred)});
  }
  return {Tensor::of(points, {count, 2}), Tensor::of(arms)};
}

Output dense(Output x, int units) {
  const Variable weights({x.shape().dim(1), units}, initializers::he_normal());
  const Variable bias(zeros({units}));
  return matmul(x, weights) + bias;
}

}  // namespace

int main() {
  default_graph().set_seed(1);
  const Output points = placeholder(float32, {-1, 2});
  const Output arms = placeholder(int32, {-1});

  const Output logits = dense(relu(dense(relu(dense(points, 64)), 64)), kArms);
  const Output loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(arms, logits));
  const Output accuracy = reduce_mean(cast(equal(argmax(logits, 1, int32), arms), float32));
  const Operation step = train::Adam(0.01).minimize(loss);

  Session session;
  session.run(global_variables_initializer());
  std::mt19937 random(1);
  for (int i = 0; i <= 400; ++i) {
    const Batch batch = draw(128, random);
    const auto results = session.run({loss, step}, {{points, batch.points}, {arms, batch.arms}});
    if (i % 100 == 0) std::cout << "Step " << i << ": loss " << results[0].item<float>() << '\n';
  }

  const Batch test = draw(3000, random);
  const Tensor score = session.run(accuracy, {{points, test.points}, {arms, test.arms}});
  std::cout << "Accuracy on new points: " << 100 * score.item<float>() << "%\n";
}
