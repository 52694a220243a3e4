#include "suiro/array.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "kernels/philox.h"
#include "kernels/simd_targets.h"
#include "kernels/strided_copy.h"
#include "suiro/random.h"
#include "suiro/scope.h"
#include "suiro/session.h"

// After simd_targets.h.
#include <hwy/targets.h>

namespace suiro {
namespace {

using kernels::Philox;

TEST(Philox, GivesThePublishedFirstBlock) {
  EXPECT_EQ(Philox().block(), (Philox::Block{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
}

TEST(Philox, EveryVectorTargetAgreesWithSingleBlocks) {
  // The position carries into its second word partway.
  const Philox start{0xFEDCBA9876543210, 0x0123456789ABCDEF, 0xFFFFFFF5};
  constexpr int kCount = 203;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::uint32_t> words(kCount);
    std::vector<float> fractions(kCount);
    kernels::philox_words(start, kCount, words.data());
    kernels::philox_fractions(start, kCount, fractions.data());
    for (int i = 0; i < kCount; ++i) {
      ASSERT_EQ(words[i], start.skipping(i / 4).block()[i % 4]) << hwy::TargetName(target);
      ASSERT_EQ(fractions[i], static_cast<float>(words[i] & 0x7FFFFF) * 0x1p-23F);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(StridedCopy, AgreesWithElementByElementCopies) {
  std::mt19937 random(1);  // NOLINT: the problems must repeat
  const auto pick = [&](std::initializer_list<std::int64_t> choices) {
    return choices.begin()[random() % choices.size()];
  };
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t unit = pick({1, 2, 4, 4, 8, 16});
    std::vector<kernels::StridedCopy::Axis> axes;
    std::int64_t from_size = 1;
    std::int64_t from_offset = 0;
    std::int64_t to_size = 1;
    for (std::int64_t count = 1; axes.size() < 4 && count < 1000; count *= axes.back().size) {
      const std::int64_t size = pick({1, 2, 3, 5, 8, 37, 150});
      const std::int64_t step = pick({1, 1, 1, 0, -1, 2});
      axes.push_back({size, step * from_size, 0});
      if (step < 0) from_offset += (size - 1) * from_size;
      from_size *= size * std::max<std::int64_t>(step, 1);
    }
    if (trial % 2 == 0) std::shuffle(axes.begin(), axes.end(), random);
    kernels::StridedCopy copy(from_offset);
    for (const auto& axis : axes) {
      copy.wrap(axis.size, axis.from_stride, to_size);
      to_size *= axis.size + pick({0, 0, 1});
    }

    std::vector<std::uint8_t> from(from_size * unit);
    std::generate(from.begin(), from.end(), [&] { return random(); });
    std::vector<std::uint8_t> actual(to_size * unit);
    std::vector<std::uint8_t> expected(actual);
    copy.run(from.data(), actual.data(), unit);
    copy.for_each([&](std::int64_t source, std::int64_t target) {
      std::copy_n(&from[source * unit], unit, &expected[target * unit]);
    });
    ASSERT_TRUE(actual == expected) << "trial " << trial;
  }
}

TEST(Array, SubscriptsReadAsInNumPy) {
  const GraphScope graph{Graph()};
  const Output x = constant(Tensor::of<int>({1, 2, 3, 4, 5, 6}, {2, 3}));
  Session session;
  EXPECT_EQ(session.run(subscript(x, {-1, Subscript::range(1)})).to_string(), "[5 6]");
  const Output column = subscript(x, {Subscript::range({}, {}, -1), 0, Subscript::new_axis()});
  EXPECT_EQ(session.run(column).to_string(), "[[4] [1]]");
  EXPECT_EQ(session.run(concat(split(x, 2), 1)).to_string(), "[[1 2 3 4 5 6]]");
}

TEST(Array, EmptyBracesAreAScalarShape) {
  const GraphScope graph{Graph()};
  EXPECT_EQ(zeros({}).shape(), Shape{});
  EXPECT_EQ(reshape(ones({1, 1}), {}).shape(), Shape{});
  EXPECT_EQ(random_normal({}).shape(), Shape{});
  EXPECT_EQ(random_uniform({3}).shape(), Shape{3});
}

}  // namespace
}  // namespace suiro
