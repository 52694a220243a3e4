// The core, and sessions and control flow through the public API.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "core/memory.h"
#include "core/parallel.h"
#include "suiro/array.h"
#include "suiro/control_flow.h"
#include "suiro/derivatives.h"
#include "suiro/error.h"
#include "suiro/math.h"
#include "suiro/ops.h"
#include "suiro/scope.h"
#include "suiro/session.h"
#include "suiro/tensor_array.h"

namespace suiro {
namespace {

using Inputs = std::vector<Input>;

template <class Function>
Error error_of(const Function& function) {
  try {
    function();
  } catch (const Error& error) {
    return error;
  }
  return {Code::kUnknown, "nothing was thrown"};
}

bool mentions(const Error& error, const std::string& text) {
  return std::string(error.what()).find(text) != std::string::npos;
}

TEST(Half, EveryValueSurvivesAndTiesGoToEven) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    Half half{};
    half.bits = bits;
    Half next{};
    next.bits = bits + 1;
    ASSERT_EQ(Half(static_cast<float>(half)).bits, bits);
    const float upper = bits == 0x7bff ? 65536.0F : static_cast<float>(next);
    ASSERT_EQ(Half((static_cast<float>(half) + upper) / 2).bits, bits + bits % 2);
  }
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

TEST(Shape, HoldsAnyRank) {
  Shape shape;
  for (int axis = 0; axis < 12; ++axis) shape.push_back(axis % 2 + 1);
  EXPECT_EQ(shape.size(), 64);
  EXPECT_EQ(shape.slice(1, 4).concat(shape.slice(8, 12)).to_string(), "[2,1,2,1,2,1,2]");
}

TEST(Memory, BlocksAreAlignedLargeEnoughAndRecycled) {
  for (std::size_t bytes = 1; bytes < (1 << 22); bytes += bytes / 3 + 1) {
    const Block block = allocate_block(bytes);
    EXPECT_GE(block.capacity, bytes);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block.data) % kAlignment, 0);
    free_block(block);
    const Block again = allocate_block(bytes);
    EXPECT_EQ(again.data, block.data);
    free_block(again);
  }
  EXPECT_EQ(error_of([] {
              return Tensor(float32, {1 << 30, 1 << 30});
            }).code(),
            Code::kResourceExhausted);
}

TEST(Parallel, EachItemIsDoneOnceAndFailuresReachTheCaller) {
  for (const int threads : {1, 2, 5}) {
    const ComputeScope scope(threads);
    std::vector<std::atomic<int>> visits(1001);
    parallel_for(1001, 1e4, [&](std::int64_t begin, std::int64_t end) {
      parallel_tasks(end - begin, 1e4, [&](std::int64_t i) { ++visits[begin + i]; });
    });
    parallel_tasks(1001, 1e4, [&](std::int64_t i) { ++visits[i]; });
    for (const auto& count : visits) ASSERT_EQ(count, 2);

    const auto fail_last = [](std::int64_t /*begin*/, std::int64_t end) {
      if (end == 100) throw Error(Code::kAborted, "last");
    };
    EXPECT_EQ(error_of([&] { parallel_for(100, 1e4, fail_last); }).code(), Code::kAborted);
  }
}

TEST(Parallel, ServesSeveralCallersAtOnce) {
  const auto call = [](int threads) {
    const ComputeScope scope(threads);
    std::vector<int> visits(97);
    for (int round = 0; round < 300; ++round) {
      parallel_for(1 + round % 97, 1e5, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) ++visits[i];
      });
      // Long enough for the workers to fall asleep.
      if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return visits;
  };
  const std::vector<int> expected = call(1);
  std::vector<std::future<std::vector<int>>> callers;
  for (const int threads : {2, 9, 9, 12, 12, 12}) {
    callers.push_back(std::async(std::launch::async, call, threads));
  }
  for (auto& caller : callers) EXPECT_EQ(caller.get(), expected);
}

class Engine : public testing::Test {
  GraphScope scope_{Graph()};
};

TEST_F(Engine, ErrorsNameTheNodeAndTheCallersLine) {
  const Output x = placeholder(float32, {2, 3}, "x");
  const std::string line = "engine_test.cc:" + std::to_string(__LINE__ + 1);
  const Error error = error_of([&] { return x + ones({4}); });
  EXPECT_EQ(error.code(), Code::kBadValue);
  EXPECT_TRUE(mentions(error, line) && mentions(error, "[2,3]") && mentions(error, "[4]"))
      << error.what();
  EXPECT_TRUE(mentions(error_of([&] { return Session().run(x * 2); }), "'x' (engine_test.cc:"));
}

TEST_F(Engine, ResultsShareNothingWithFeedsOrConstants) {
  const Output x = placeholder(int32);
  const Output c = constant({1, 2});
  const Tensor fed = Tensor::of({3, 4});
  Session session;
  for (int run = 0; run < 3; ++run) {
    std::vector<Tensor> results = session.run({identity(x), no_op(), c}, {{x, fed}});
    EXPECT_FALSE(results[1]);
    EXPECT_EQ(std::exchange(*results[0].data<int>(), 0), 3);
    EXPECT_EQ(std::exchange(*results[2].data<int>(), 0), 1);
  }
}

TEST_F(Engine, LoopsAndBranchesAreDifferentiable) {
  const Output x = placeholder(float64, {});
  const auto body = [&](const Outputs& now) -> Inputs {
    const auto times_x = [&]() -> Inputs { return {now[1] * x}; };
    const auto plus_one = [&]() -> Inputs { return {now[1] + 1}; };
    return {now[0] + 1, cond(less(now[0], 2), times_x, plus_one)[0]};
  };
  const Output y = while_loop([](const Outputs& now) { return less(now[0], 4); }, body, {0, x})[1];
  const auto results = Session().run({y, gradients({y}, {x})[0].dense()}, {{x, 2.0}});
  EXPECT_EQ(results[0].item<double>(), 10);
  EXPECT_EQ(results[1].item<double>(), 12);
}

TEST_F(Engine, SequencesAndArrays) {
  const Output x = constant({1.0, 2.0, 3.0});
  const auto product = [](const Outputs& state, const Outputs& row) -> Inputs {
    return {state[0] * row[0]};
  };
  const TensorArray array = TensorArray(float32, 2).write(1, x).write(0, scan(product, {x})[0]);
  Session session;
  EXPECT_EQ(session.run(array.stack()).to_string(), "[[1 2 6] [1 2 3]]");
  EXPECT_EQ(session.run(fold(product, {x})[0]).item<float>(), 6);
  EXPECT_EQ(session.run(hessians({x * x * x}, {x})[0]).to_string(), "[[6 0 0] [0 12 0] [0 0 18]]");
}

}  // namespace
}  // namespace suiro
