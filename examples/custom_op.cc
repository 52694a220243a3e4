// Registers an op with its shape rule, kernel and gradient, and trains through it.

#include <algorithm>
#include <cmath>
#include <iostream>

#include <suiro/suiro.h>

using namespace suiro;

namespace {

/// The Huber loss of each element: a square near zero, and a straight line beyond `delta`.
void register_huber() {
  register_op({
      .signature = "Huber(error: float32; delta: float = 1) -> loss: float32",
      .shape =
          [](OpShapes& c) {
            if (c.attr<float>("delta") <= 0) {
              throw Error(Code::kInvalidArgument, "delta must be positive");
            }
            c.set_output(0, c.input(0));
          },
      .kernel =
          [](OpCall& c) {
            const float delta = c.attr<float>("delta");
            const float* error = c.input(0).data<float>();
            float* loss = c.allocate().data<float>();
            c.parallel_for(c.input(0).size(), 1, [=](std::int64_t begin, std::int64_t end) {
              for (std::int64_t i = begin; i < end; ++i) {
                const float near = std::min(std::abs(error[i]), delta);
                loss[i] = near * (std::abs(error[i]) - near / 2);
              }
            });
          },
      // A gradient adds nodes, so it can be differentiated in turn.
      .gradient =
          [](GradientContext& g) {
            const float delta = g.attr<float>("delta");
            g.set(0, g.grad() * clip_by_value(g.input(0), -delta, delta));
          },
  });
}

/// Passing `name` on makes errors give the line of whoever calls this.
Output huber(const Input& error, double delta, const Name& name = {}) {
  return call("Huber", {error}, {{"delta", delta}}, name);
}

}  // namespace

int main() {
  register_huber();

  // Points on y = 2x, and one far from it.
  const Output x = constant({1.0, 2.0, 3.0, 4.0, 5.0});
  const Output y = constant({2.0, 4.0, 60.0, 8.0, 10.0});
  const Variable slope(0.0);
  const Output loss = reduce_mean(huber(slope * x - y, 0.1));
  const Operation step = train::GradientDescent(0.1).minimize(loss);

  Session session;
  session.run(global_variables_initializer());
  for (int i = 0; i < 200; ++i) session.run(step);
  std::cout.precision(2);
  std::cout << "Slope despite the outlier: " << session.run(slope).item<float>() << '\n';
}
