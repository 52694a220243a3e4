// Op nodes, sessions and variables, in C++.

#include <iostream>

#include <suiro/suiro.h>

int main() {
  using namespace suiro;

  // These lines only describe the computation.
  const Variable count(0, "count");
  const Output step = count.assign_add(1);

  // A session runs it, and keeps the variable's value from one run to the next.
  Session session;
  session.run(global_variables_initializer());
  std::cout << "C++ counts:";
  for (int i = 0; i < 5; ++i) std::cout << ' ' << session.run(step).item<int>();
  std::cout << '\n';
}
