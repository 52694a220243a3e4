// The profiler, traces, plans and the NaN finder, through the public API.
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "suiro/build.h"
#include "suiro/error.h"
#include "suiro/find_nan.h"
#include "suiro/gradients.h"
#include "suiro/math.h"
#include "suiro/ops.h"
#include "suiro/profile.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

class Watching : public testing::Test {
 protected:
  void SetUp() override {
    x_ = placeholder(float32, {kUnknown}, "x");
    place_ = "watching_test.cc:" + std::to_string(__LINE__ + 1);
    root_ = sqrt(x_);
    fetches_ = {exp(root_)};
    feeds_ = {{x_, Tensor::of({4.0F, 0.0F})}};
  }

  Graph graph_;
  GraphScope scope_{graph_};
  Output x_;
  Output root_;
  std::string place_;
  std::vector<Fetch> fetches_;
  std::vector<Feed> feeds_;
  Session session_{graph_};
};

TEST_F(Watching, ANanFinderNamesTheForwardLineWhileItLives) {
  const std::vector<Fetch> slope = {gradients({root_}, {x_})[0].dense()};
  try {
    const NanFinder finder;
    session_.run(slope, feeds_);
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Code::kInvalidArgument);
    EXPECT_NE(std::string(error.what()).find("gradient of 'Sqrt', " + place_), std::string::npos);
  }
  EXPECT_TRUE(std::isinf(session_.run(slope, feeds_)[0].data<float>()[1]));
}

TEST_F(Watching, AProfileCountsTheOpsOfAFusedStep) {
  Profiler profiler;
  for (int i = 0; i < 3; ++i) session_.run(fetches_, feeds_);
  const Profile profile = profiler.stop();
  ASSERT_EQ(profile.ops.size(), 2);
  for (const Profile::Row& op : profile.ops) EXPECT_EQ(op.calls, 3) << op.name;
  EXPECT_EQ(profile.runs.at(0).count, 3);
  EXPECT_NE(profile.to_string().find(place_ + "  root_ = sqrt(x_);"), std::string::npos);
  EXPECT_THROW(profiler.stop(), Error);
}

TEST_F(Watching, ATraceFollowsThePlan) {
  std::vector<std::string> printed;
  const PlanPrinter printer([&](const std::string& text) { printed.push_back(text); });
  Trace trace;
  EXPECT_EQ(run_traced(session_, fetches_, feeds_, trace)[0].data<float>()[1], 1);
  ASSERT_EQ(trace.events.size(), 2);
  EXPECT_EQ(trace.events[0].source, place_);
  run_traced(session_, fetches_, feeds_, trace);
  ASSERT_EQ(trace.events.size(), 1);
  EXPECT_EQ(trace.events[0].fused, (std::vector<std::string>{"Sqrt Sqrt", "Exp Exp"}));

  const std::string plan = describe_plan(session_, fetches_, feeds_);
  EXPECT_NE(plan.find(": Sqrt + Exp\n"), std::string::npos);
  EXPECT_EQ(printed, std::vector{"The plan for Exp:\n" + plan + "\n"});
}

}  // namespace
}  // namespace suiro
