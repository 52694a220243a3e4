// Succeeds if it can train with the installed library, and catch its errors.

#include <cmath>

#include <suiro/suiro.h>

int main() {
  using namespace suiro;

  const Output target = placeholder(float32, {}, "target");
  const Variable guess(0.0);
  const Operation step = train::GradientDescent(0.25).minimize(square(guess - target));
  Session session;
  session.run(global_variables_initializer());
  for (int i = 0; i < 30; ++i) session.run(step, {{target, 3}});
  if (std::abs(session.run(guess).item<float>() - 3) > 1e-4F) return 1;

  try {
    session.run(step);
  } catch (const Error& error) {
    return error.code() == Code::kInvalidArgument ? 0 : 2;
  }
  return 3;
}
