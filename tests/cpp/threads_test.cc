// Threads that share a session or a graph. `make sanitize` runs these under ThreadSanitizer.
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "suiro/suiro.h"

namespace suiro {
namespace {

constexpr int kThreadCount = 4;
constexpr int kRounds = 25;

/// Calls `work(thread, round)` on several threads at once, and rethrows what it throws.
void on_threads(const std::function<void(int, int)>& work) {
  std::vector<std::future<void>> threads(kThreadCount);
  for (int thread = 0; thread < kThreadCount; ++thread) {
    threads[thread] = std::async(std::launch::async, [&, thread, graph = default_graph()] {
      const GraphScope scope(graph);
      for (int round = 0; round < kRounds; ++round) work(thread, round);
    });
  }
  for (auto& thread : threads) thread.get();
}

Code code_of_run(Session& session, const Fetch& fetch) {
  try {
    session.run(fetch);
  } catch (const Error& error) {
    return error.code();
  }
  return Code::kUnknown;
}

class Threads : public testing::Test {
  GraphScope scope_{Graph()};
};

TEST_F(Threads, NoWriteIsLostOrSeenInPart) {
  for (const bool is_resource : {false, true}) {
    const Variable counts(zeros({300}), {.use_resource = is_resource});
    const Operation step = counts.assign_add(ones({300})).op();
    Session session;
    session.run(counts.initializer());
    on_threads([&](int, int) {
      const auto seen = session.run({step, counts})[1].to_vector<float>();
      EXPECT_EQ(seen, std::vector<float>(300, seen[0]));
    });
    EXPECT_EQ(session.run(counts).data<float>()[0], kThreadCount * kRounds);
  }
}

TEST_F(Threads, ShareAPlanWhileItsShapesChange) {
  const Output x = placeholder(float32, {-1, 64});
  const Output total = reduce_sum(relu(matmul(x, ones({64, 32})) + 1));
  Session session;
  on_threads([&](int thread, int round) {
    const int rows = 1 + (thread + round / 8) % 3 * 30;
    const Tensor fed = Tensor::of(std::vector<float>(rows * 64L, 1), {rows, 64});
    EXPECT_EQ(session.run(total, {{x, fed}}).item<float>(), rows * 32 * 65);
  });
}

TEST_F(Threads, TrainWhileOthersSave) {
  const Variable weights(zeros({8, 8}), "weights");
  const Output loss = reduce_mean(square(matmul(ones({4, 8}), weights) - 1));
  const Operation step = train::Adam(0.01).minimize(loss);
  const train::Saver saver(train::SaverOptions{.max_to_keep = 2});
  const std::string folder = testing::TempDir() + "suiro-threads-" + std::to_string(getpid());
  Session session;
  session.run(global_variables_initializer());
  on_threads([&](int thread, int round) {
    session.run(step);
    if (round % 8 == 0) saver.save(session, folder + "/model", round * kThreadCount + thread);
  });
  EXPECT_LT(session.run(loss).item<float>(), 0.5);
  saver.restore(session, train::latest_checkpoint(folder).value());
  std::filesystem::remove_all(folder);
}

TEST_F(Threads, ExtendTheGraphThatTheyRun) {
  const Output x = constant(3.0);
  Session session;
  on_threads([&](int, int round) {
    const Output slope = gradients({x * x * round}, {x})[0].dense();
    EXPECT_EQ(session.run(slope).item<float>(), 6 * round);
  });
}

TEST_F(Threads, KeepSessionsOfTheirOwn) {
  const Variable count(0);
  const Output step = count.assign_add(1);
  const Operation initialize = global_variables_initializer();
  on_threads([&](int, int) {
    Session session;
    session.run(initialize);
    EXPECT_EQ(session.run(step).item<int>(), 1);
  });
}

TEST_F(Threads, PassValuesThroughAQueue) {
  const Attrs types = {{"component_types", std::vector{int32}}};
  const Output queue =
      call("FIFOQueueV2", {}, {{"component_types", std::vector{int32}}, {"capacity", 2}});
  const Output value = placeholder(int32, {});
  const Operation put = create_op("QueueEnqueueV2", {queue, Outputs{value}});
  const Output take = call("QueueDequeueV2", {queue}, types);
  Session session;
  std::atomic<int> sum = 0;
  on_threads([&](int thread, int round) {
    if (thread % 2 == 0) {
      session.run(put, {{value, round}});
    } else {
      sum += session.run(take).item<int>();
    }
  });
  EXPECT_EQ(sum, kRounds * (kRounds - 1));
}

TEST_F(Threads, ShareAPrefetchingIterator) {
  const Attrs elements = {{"output_types", std::vector{int64}},
                          {"output_shapes", std::vector{Shape()}}};
  constexpr int kCount = kThreadCount * kRounds;
  const Output numbers = call("PrefetchDataset", {call("RangeDataset", {0, kCount, 1}), 3});
  Attrs unshared = elements;
  for (const char* name : {"shared_name", "container"}) unshared.set(name, "");
  const Output iterator = call("IteratorV2", {}, unshared);
  const Output next = call("IteratorGetNext", {iterator}, elements);
  Session session;
  session.run(create_op("MakeIterator", {numbers, iterator}));
  std::atomic<std::int64_t> sum = 0;
  on_threads([&](int, int) { sum += session.run(next).item<std::int64_t>(); });
  EXPECT_EQ(sum, kCount * (kCount - 1) / 2);
  EXPECT_EQ(code_of_run(session, next), Code::kOutOfRange);
}

TEST_F(Threads, ParallelStagesGiveWhatSequentialOnesDo) {
  const auto numbers = [](const Input& calls) {
    const auto run_of = [](const Outputs& x) { return datasets::range(x[0], x[0] + 5); };
    const auto noisy = [](const Outputs& x) {
      const Output noise = random_uniform({20000}, 0, 9, int64, 1);
      return Outputs{x[0] + reduce_sum(noise)};
    };
    const Outputs batch = datasets::range(50)
                              .interleave(run_of, 3, {.parallel_calls = calls})
                              .map(noisy, calls)
                              .take(12)
                              .repeat(4)
                              .batch(48)
                              .one_shot_iterator()
                              .get_next();
    return Session(default_graph(), {.threads = kThreadCount})
        .run(batch[0])
        .to_vector<std::int64_t>();
  };
  EXPECT_EQ(numbers(kThreadCount), numbers({}));
}

TEST_F(Threads, ClosingEndsLoopsAndWaits) {
  const Attrs types = {{"component_types", std::vector{int32}}};
  const Output wait = call("QueueDequeueV2", {call("FIFOQueueV2", {}, types)}, types);
  const Output endless =
      while_loop([](const Outputs& x) { return x[0] >= 0; },
                 [](const Outputs& x) { return std::vector<Input>{x[0] + 1}; }, {0.0})[0];
  Session session;
  on_threads([&](int thread, int) {
    if (thread == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(8));
      return session.close();
    }
    const Code code = code_of_run(session, thread == 1 ? wait : endless);
    EXPECT_TRUE(code == Code::kCancelled || code == Code::kBadState);
  });
}

TEST_F(Threads, ALoopThatWaitsLetsAnotherGoOn) {
  const std::vector<DType> types = {int32};
  const Output queue =
      call("FIFOQueueV2", {}, {{"component_types", types}, {"capacity", std::int64_t{2}}});
  const auto more = [](const Outputs& values) { return values[0] < 10; };
  const auto take = [&](const Outputs& values) -> std::vector<Input> {
    const Output taken = call("QueueDequeueV2", {queue}, {{"component_types", types}});
    const ControlDependencies after({taken.op()});
    return {values[0] + 1, values[1] + reshape(taken, std::vector<int>{})};
  };
  const auto put = [&](const Outputs& values) -> std::vector<Input> {
    const ControlDependencies after({create_op("QueueEnqueueV2", {queue, Outputs{values[0]}})});
    return {values[0] + 1};
  };
  const Output total = while_loop(more, take, {0, 0})[1];
  const Output count = while_loop(more, put, {0})[0];
  Session session;
  std::atomic<int> sum = 0;
  on_threads([&](int /*thread*/, int /*round*/) {
    sum += session.run({total, count})[0].item<int>();
  });
  EXPECT_EQ(sum, 45 * kThreadCount * kRounds);
}

}  // namespace
}  // namespace suiro
