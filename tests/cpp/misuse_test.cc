// Wrong uses of the C++ API, and control flow that is wired wrongly. Each must throw an Error.
#include <gtest/gtest.h>

#include <random>

#include "graph/graph_state.h"
#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/error.h"
#include "suiro/gradients.h"
#include "suiro/math.h"
#include "suiro/scope.h"
#include "suiro/session.h"
#include "suiro/tensor_array.h"

namespace suiro {
namespace {

void expect_errors(std::initializer_list<std::function<void()>> mistakes) {
  int number = 0;
  for (const auto& mistake : mistakes) EXPECT_THROW(mistake(), Error) << "mistake " << number++;
}

TEST(Misuse, HandlesToNothing) {
  const GraphScope scope{Graph()};
  const Output x = constant(1.0);
  Session session;
  expect_errors({
      [] { Output().dtype(); },
      [] { Operation().outputs(); },
      [] { identity(Output()); },
      [] { group({Operation()}); },
      [] { Graph(nullptr).num_operations(); },
      [] { constant(static_cast<const char*>(nullptr)); },
      [] { Attr(static_cast<const char*>(nullptr)).to_string(); },
      [] { Tensor().item<float>(); },
      [] { Tensor::borrow(float32, {3}, nullptr).clone(); },
      [&] { session.run(Output()); },
      [&] {
        session.run(x, {{Output(), 1}});
      },
      [&] {
        session.run(x, {{x, Tensor()}});
      },
      [&] { gradients({x}, {Output()}); },
      [&] { gradients({x}, {x}, {.stop_gradients = {Output()}}); },
      [&] { TensorArray(float32, Output(), Output()).read(0); },
  });
}

TEST(Misuse, OutputsThatANodeLacks) {
  const GraphScope scope{Graph()};
  const Output x = constant(1.0);
  Session session;
  for (const int index : {1, 1000000, -2}) {
    const Output absent(x.op(), index);
    expect_errors({
        [&] { absent.dtype(); },
        [&] { absent.shape(); },
        [&] { absent.static_value(); },
        [&] { absent.set_shape({}); },
        [&] { identity(absent); },
        [&] { session.run(absent); },
        [&] {
          session.run(x, {{absent, 1}});
        },
    });
  }
}

TEST(Misuse, SizesThatNoTensorHas) {
  const GraphScope scope{Graph()};
  const Tensor pair = Tensor::of({1, 2});
  expect_errors({
      [] { Tensor(float32, {-2}).size(); },
      [] { Tensor(DType::kInvalid, {}).size(); },
      [] { placeholder(float32, {-2}); },
      [] { placeholder(float32).set_shape({-2}); },
      [&] { pair.view(2, {1}); },
      [&] { pair.reshaped({3}); },
      [&] { pair.dim(1); },
  });
}

TEST(Misuse, EmptyFunctions) {
  const GraphScope scope{Graph()};
  const Output rows = constant({1.0, 2.0});
  const Branch branch = [&] { return std::vector<Input>{rows}; };
  const auto proceed = [](const Outputs& /*values*/) { return Input(false); };
  expect_errors({
      [&] { cond(true, branch, {}); },
      [&] {
        cases({{true, {}}});
      },
      [&] { while_loop({}, {}, {0}); },
      [&] { while_loop(proceed, {}, {0}); },
      [&] { map_fn({}, {rows}); },
      [&] { scan({}, {rows}); },
      [&] { fold({}, {rows}); },
  });
}

/// Nested loops and branches, with a gradient.
std::vector<Output> add_control_flow(Output x) {
  const auto count_to = [](int limit) {
    return [limit](const Outputs& now) { return call("Less", {now[0], limit}); };
  };
  const auto inner = [&](const Outputs& now) { return std::vector<Input>{now[0] + 1, now[1] * x}; };
  const auto outer = [&](const Outputs& now) {
    const Outputs next = cond(
        call("Less", {now[0], 1}), [&] { return std::vector<Input>{now[1] + x}; },
        [&] {
          return std::vector<Input>{while_loop(count_to(2), inner, {0, now[1]})[1]};
        });
    return std::vector<Input>{now[0] + 1, next[0]};
  };
  const Output y = while_loop(count_to(2), outer, {0, x})[1];
  return {y, gradients({y}, {x})[0].dense()};
}

/// Moves an edge to another output of the same type, or adds a control edge.
void rewire(const Graph& graph, std::mt19937& random) {
  const std::vector<Operation> nodes = graph.operations();
  for (;;) {
    const std::size_t at = random() % nodes.size();
    const Operation node = nodes[at];
    const Operation other =
        nodes[(at + random() % (random() % 2 == 0 ? 12 : nodes.size()) + nodes.size() - 8) %
              nodes.size()];
    if (random() % 40 == 0) {
      graph.state().add_control_input(node.node(), other.node());
      return;
    }
    if (node.num_inputs() == 0 || other.num_outputs() == 0) continue;
    const auto index = static_cast<int>(random() % node.num_inputs());
    const Output source = other.output(static_cast<int>(random() % other.num_outputs()));
    if (source.dtype() != node.input(index).dtype()) continue;
    graph.state().replace_input(node.node(), index, source);
    return;
  }
}

/// Ample for a graph that ends, however fast this machine and this build are. The last term
/// covers a tick of the session's coarse clock, and a turn given to another process.
std::chrono::milliseconds time_limit() {
  const GraphScope scope{Graph()};
  const std::vector<Output> results = add_control_flow(constant(1.5));
  const auto start = std::chrono::steady_clock::now();
  Session().run({results[0], results[1]});
  const auto taken = std::chrono::steady_clock::now() - start;
  return std::chrono::ceil<std::chrono::milliseconds>(3 * taken) + std::chrono::milliseconds(30);
}

// An imported graph can be wired in any way.
TEST(Misuse, MiswiredControlFlowRunsOrThrows) {
  constexpr int kGraphs = 1500;
  const char* setting = std::getenv("SUIRO_TEST_SEED");
  const int first = setting != nullptr ? std::stoi(setting) * kGraphs : 0;
  const SessionOptions limited = {.timeout = time_limit()};
  int refused = 0;
  for (int seed = first; seed < first + kGraphs; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph;
    const GraphScope scope(graph);
    const Output x = placeholder(float32);
    const std::vector<Output> results = add_control_flow(x);
    std::mt19937 random(seed);
    for (int i = 0; i <= seed % 2; ++i) rewire(graph, random);
    // Some loops now never end.
    Session session(graph, limited);
    const auto run = [&] { return session.run({results[0], results[1]}, {{x, 1.5}}); };
    try {
      const std::vector<Tensor> expected = run();
      for (int repeat = 0; repeat < 2; ++repeat) {
        const std::vector<Tensor> actual = run();
        for (const int i : {0, 1}) EXPECT_EQ(actual[i].to_string(), expected[i].to_string());
      }
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, kGraphs / 4);
  EXPECT_LT(refused, kGraphs * 9 / 10);
}

}  // namespace
}  // namespace suiro
