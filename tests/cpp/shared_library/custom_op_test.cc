// Links libsuiro as a user's program does, so exceptions and callbacks cross its boundary here.
#include "suiro/custom_op.h"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "suiro/control_flow.h"
#include "suiro/error.h"
#include "suiro/graph_def.h"
#include "suiro/math.h"
#include "suiro/ops.h"
#include "suiro/scope.h"
#include "suiro/session.h"

namespace suiro {
namespace {

using Floats = std::vector<float>;

void same_shape(OpShapes& c) { c.set_output(0, c.input(0)); }
void pass_through(OpCall& c) { c.set_output(0, c.input(0)); }

void expect_error(Code code, const std::string& part, const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "no error with " << part;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
  }
}

/// Ops cannot be removed, so each test has new names however often it runs.
std::string new_type() {
  static std::atomic<int> count = 0;
  return "Custom" + std::to_string(count++);
}

std::string define(CustomOp op) {
  std::string type = new_type();
  op.signature = type + (op.signature.empty() ? "(x: float32) -> y: float32" : op.signature);
  register_op(std::move(op));
  return type;
}

std::string define_cube() {
  return define({"(x: float32; scale: float = 1) -> y: float32", same_shape,
                 [](OpCall& c) {
                   const float scale = c.attr<float>("scale");
                   const float* x = c.input(0).data<float>();
                   float* y = c.allocate().data<float>();
                   c.parallel_for(c.input(0).size(), 1e4, [=](std::int64_t i, std::int64_t end) {
                     for (; i < end; ++i) y[i] = scale * x[i] * x[i] * x[i];
                   });
                 },
                 [](GradientContext& g) {
                   g.set(0, 3 * g.attr<float>("scale") * square(g.input(0)) * g.grad());
                 }});
}

class CustomOps : public testing::Test {
 protected:
  /// Feeds x. Later runs use an optimised plan, and must agree with the first.
  Floats run(Output y, const Floats& values = {1, 2, 3}) {
    const auto once = [&] { return session.run(y, {{x, Tensor::of(values)}}).to_vector<float>(); };
    Floats first = once();
    for (int i = 0; i < 3; ++i) EXPECT_EQ(once(), first);
    return first;
  }

  GraphScope scope{Graph()};
  Output x = placeholder(float32, {kUnknown}, "x");
  Session session;
};

TEST_F(CustomOps, RunAndDifferentiateTwice) {
  const Output y = call(define_cube(), {x}, {{"scale", 2.0}});
  const Output first = gradients({y}, {x})[0].dense();
  EXPECT_EQ(y.shape(), Shape{kUnknown});
  EXPECT_EQ(run(y), (Floats{2, 16, 54}));
  EXPECT_EQ(run(y, {}), Floats{});
  EXPECT_EQ(run(first), (Floats{6, 24, 54}));
  EXPECT_EQ(run(gradients({first}, {x})[0].dense()), (Floats{12, 24, 36}));
}

TEST_F(CustomOps, WorkInALoopAndItsGradient) {
  const std::string cube = define_cube();
  const Output ninth_power = while_loop([](const Outputs& v) { return less(v[0], 2); },
                                        [&](const Outputs& v) {
                                          return std::vector<Input>{v[0] + 1, call(cube, {v[1]})};
                                        },
                                        {0, x})[1];
  EXPECT_EQ(run(ninth_power, {1, 2}), (Floats{1, 512}));
  EXPECT_EQ(run(gradients({ninth_power}, {x})[0].dense(), {1, 2}), (Floats{9, 2304}));
}

TEST_F(CustomOps, SurviveAGraphDef) {
  call(define_cube(), {x}, {{"scale", -1.0}}, "y");
  const GraphDef file = GraphDef::from_bytes(GraphDef(x.graph()).to_bytes());
  EXPECT_EQ(run(import_graph_def(file, {"copy", {{"x:0", x}}}).output("y")), (Floats{-1, -8, -27}));
}

TEST_F(CustomOps, TakeListsAndDecideShapesInTheKernel) {
  const std::string positives =
      define({"(parts: N*T; N: int, T: floating) -> values: T, count: int32",
              [](OpShapes& c) {
                c.set_output(0, {kUnknown});
                c.set_output(1, {});
              },
              [](OpCall& c) {
                Floats kept;
                for (int i = 0; i < c.num_inputs(); ++i) {
                  for (const float value : c.input(i).to_vector<float>()) {
                    if (value > 0) kept.push_back(value);
                  }
                }
                c.set_output(0, Tensor::borrow(float32, {std::ssize(kept)}, kept.data()));
                *c.allocate(1).data<int>() = static_cast<int>(kept.size());
              }});
  const Operation op = create_op(positives, {{x, x - 2}});
  EXPECT_EQ(run(op.output(0)), (Floats{1, 2, 3, 1}));
  EXPECT_EQ(run(cast(op.output(1), float32), {5, -1, 0}), Floats{2});
  expect_error(Code::kBadType, "int32", [&] { create_op(positives, {{constant(1)}}); });
}

TEST_F(CustomOps, RulesSeeValues) {
  const std::string iota =
      define({"(count: int32) -> y: float32",
              [](OpShapes& c) { c.set_output(0, {c.value(0) ? c.value(0)->item<int>() : -1}); },
              [](OpCall& c) {
                Tensor& y = c.allocate();
                std::iota(y.data<float>(), y.data<float>() + y.size(), 0.0F);
              }});
  EXPECT_EQ(call(iota, {4}).shape(), Shape{4});
  const Output y = call(iota, {cast(reduce_sum(x), int32)});
  EXPECT_EQ(run(y, {2}), (Floats{0, 1}));
  EXPECT_EQ(run(y, {3}), (Floats{0, 1, 2}));
}

TEST_F(CustomOps, StatefulOnesAreNeitherFoldedNorMerged) {
  const auto count = std::make_shared<int>(0);
  const std::string next =
      define({.signature = "() -> y: int32",
              .shape = [](OpShapes& c) { c.set_output(0, {}); },
              .kernel = [=](OpCall& c) { *c.allocate().data<int>() = ++*count; },
              .is_stateful = true});
  const Output sum = call(next, {}) + call(next, {});
  for (int i = 0; i < 5; ++i) EXPECT_EQ(session.run(sum).item<int>(), 4 * i + 3);
}

TEST_F(CustomOps, WithNoGradientCannotBeDifferentiatedUntilGivenOne) {
  const std::string type = define({"", same_shape, pass_through});
  const Output y = call(type, {x});
  expect_error(Code::kNoGradient, type, [&] { gradients({y}, {x}); });
  register_gradient(type, [](GradientContext& g) { g.set(0, -g.grad()); });
  EXPECT_EQ(run(gradients({y}, {x})[0].dense()), (Floats{-1, -1, -1}));
}

TEST_F(CustomOps, ErrorsNameTheNodeAndTheLine) {
  const std::string picky =
      define({"", [](OpShapes&) { throw Error(Code::kInvalidArgument, "no good"); }, pass_through});
  expect_error(Code::kBadValue,
               "'picky' (custom_op_test.cc:", [&] { call(picky, {x}, {}, "picky"); });
  const std::string failing =
      define({"", same_shape, [](OpCall& c) {
                c.parallel_for(8, 1e6, [](auto, auto) { throw std::logic_error("mine"); });
              }});
  expect_error(Code::kUnknown,
               "'failing' (custom_op_test.cc:", [&] { run(call(failing, {x}, {}, "failing")); });
  expect_error(Code::kUnknown, "mine", [&] { run(call(failing, {constant({1.0})})); });
  EXPECT_EQ(run(x + 1), (Floats{2, 3, 4}));
}

TEST_F(CustomOps, KernelsAreHeldToTheirContract) {
  const std::pair<const char*, void (*)(OpCall&)> mistakes[] = {
      {"did not make output 0", [](OpCall&) {}},
      {"no input 1", [](OpCall& c) { c.input(1); }},
      {"no output -1", [](OpCall& c) { c.allocate(-1); }},
      {"gave no tensor", [](OpCall& c) { c.set_output(0, {}); }},
      {"gave int32", [](OpCall& c) { c.set_output(0, c.input(0).cast(int32)); }},
      {"gave shape [2]", [](OpCall& c) { c.allocate(0, {2}); }},
      {"gave shape []", [](OpCall& c) { c.allocate() = Tensor::scalar(1.0F); }},
  };
  for (const auto& [message, kernel] : mistakes) {
    const Output y = call(define({"", same_shape, kernel}), {x});
    for (int i = 0; i < 3; ++i) expect_error(Code::kInvalidArgument, message, [&] { run(y); });
  }
  const Output y = call(define({"", {}, [](OpCall& c) { c.allocate(); }}), {x});
  expect_error(Code::kInvalidArgument, "allocate needs a shape", [&] { run(y); });
}

TEST_F(CustomOps, RulesThatComputeWithUnknownSizesAreCaught) {
  const std::string doubles =
      define({"", [](OpShapes& c) { c.set_output(0, {c.input(0).dim(0) * 2}); }, pass_through});
  expect_error(Code::kBadValue, "kUnknown", [&] { call(doubles, {x}); });
  const std::string appends =
      define({"", [](OpShapes& c) { c.set_output(0, {c.input(0).dim(0) + 1}); }, pass_through});
  expect_error(Code::kInvalidArgument, "kUnknown", [&] { run(call(appends, {x})); });
}

TEST_F(CustomOps, BadDefinitionsRegisterNothing) {
  const std::string type = new_type();
  for (const char* rest :
       {"", "(", " (x: float32) -> y: float32", "(x: float32)", "(x: float) -> y: float32",
        "(x: float32, x: int32) -> y: int32", "(x: T; T: int) -> y: T",
        "(x: N*int32; N: float) -> y: int32", "(x: ref float32) -> y: float32",
        "(x: resource) -> y: float32", "(; a: list(int) = [1,", "(; a: list(string) = ['",
        "(; a: bool = yes) -> y: bool", "(; a: type = real) -> y: a",
        "(; a: int = 99999999999999999999) -> y: bool", "() -> y: bool z", "() ->"}) {
    SCOPED_TRACE(rest);
    expect_error(Code::kBadValue, type, [&] { register_op({type + rest, {}, pass_through}); });
  }
  const std::string signature = "(x: float32) -> y: float32";
  expect_error(Code::kBadValue, "kernel", [&] { register_op({type + signature}); });
  expect_error(Code::kBadKey, "Sin", [&] { register_op({"Sin" + signature, {}, pass_through}); });
  register_gradient(type, {});
  expect_error(Code::kBadKey, "gradient", [&] {
    register_op({type + signature, {}, pass_through, [](GradientContext&) {}});
  });
  expect_error(Code::kNotSupported, type, [&] { call(type, {x}); });
}

TEST_F(CustomOps, ThreadsRegisterWhileOthersRun) {
  const std::string contested = new_type() + "(x: float32) -> y: float32";
  std::atomic<int> winners = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      try {
        register_op({contested, same_shape, pass_through});
        ++winners;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), Code::kBadKey);
      }
      for (int i = 0; i < 20; ++i) {
        EXPECT_EQ(run(gradients({call(define_cube(), {x})}, {x})[0].dense()), (Floats{3, 12, 27}));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(winners, 1);
}

}  // namespace
}  // namespace suiro
