// These pass on one rank, and CTest also runs them on three.
#include "suiro/horovod.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "kernels/halves.h"
#include "suiro/suiro.h"

namespace suiro {
namespace {

class Horovod : public testing::Test {
 protected:
  void SetUp() override {
    try {
      horovod::init();
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound) throw;
      GTEST_SKIP() << error.what();
    }
  }
  void TearDown() override { horovod::shutdown(); }

  Graph graph_;
  GraphScope scope_{graph_};
};

TEST_F(Horovod, Collectives) {
  const int last = horovod::size() - 1;
  const Output own = constant({horovod::rank()});
  Session session;
  const auto all = session.run({horovod::allreduce(own, {.op = horovod::ReduceOp::kSum}),
                                horovod::allgather(own), horovod::broadcast(own, last)});
  EXPECT_EQ(all[0].item<int>(), last * (last + 1) / 2);
  EXPECT_EQ(all[1].to_vector<int>(), session.run(range(last + 1)).to_vector<int>());
  EXPECT_EQ(all[2].item<int>(), last);
}

TEST_F(Horovod, TrainsAsOneProcessWouldOnTheWholeBatch) {
  const auto loss_of = [](const Variable& table, const Variable& scale, const Input& rows) {
    return reduce_mean(square(gather(table, rows) * scale - 1));
  };
  const auto start = [](int rank) { return constant({0.5, 2.0, -1.0, 3.0}) + rank; };
  const Variable table(start(horovod::rank()));
  const Variable scale(0.5 + horovod::rank());
  const Operation agree = horovod::broadcast_global_variables(0);
  const Operation together = horovod::DistributedOptimizer(train::Momentum(0.1, 0.9))
                                 .minimize(loss_of(table, scale, {horovod::rank() % 4}));
  const Variable own_table(start(0));
  const Variable own_scale(0.5);
  const Operation alone =
      train::Momentum(0.1, 0.9).minimize(loss_of(own_table, own_scale, range(horovod::size()) % 4));

  Session session;
  session.run(global_variables_initializer());
  session.run(agree);
  for (int step = 0; step < 5; ++step) session.run({together, alone});
  EXPECT_NE(session.run(scale).item<float>(), 0.5F);
  EXPECT_LT(session.run(reduce_max(abs(table - own_table)) + abs(scale - own_scale)).item<float>(),
            1e-6);
}

TEST(Halves, VectorCodeGivesTheScalarResults) {
  std::vector<Half> halves(1 << 16);
  for (std::size_t i = 0; i < halves.size(); ++i) halves[i].bits = i;
  std::vector<float> floats(halves.size());
  kernels::widen_halves(halves.data(), floats.data(), std::ssize(halves));
  for (std::size_t i = 0; i < halves.size(); ++i) {
    ASSERT_EQ(std::bit_cast<int>(floats[i]), std::bit_cast<int>(static_cast<float>(halves[i])));
  }

  // Every tie, and the floats on both sides of it.
  floats.clear();
  for (std::uint32_t high = 0; high < 1 << 20; ++high) {
    for (const int low : {-1, 0, 1}) floats.push_back(std::bit_cast<float>((high << 12) + low));
  }
  floats.push_back(1);
  halves.resize(floats.size());
  kernels::narrow_to_halves(floats.data(), halves.data(), std::ssize(floats));
  for (std::size_t i = 0; i < floats.size(); ++i) {
    ASSERT_EQ(halves[i].bits, Half(floats[i]).bits) << floats[i];
  }
}

}  // namespace
}  // namespace suiro
