#include "kernels/simd_targets.h"

#include <bit>
#include <cstring>

#include "kernels/philox.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/philox.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t kMantissa = 0x7FFFFF;
constexpr std::uint32_t kBitsOfOne = 0x3F800000;

#if HWY_TARGET != HWY_SCALAR
/// Writes as many whole vectors of blocks as fit in `count` words, and returns the words written.
/// A lane of 64 bits holds a word in its low half, where the widening multiply wants it; what
/// gathers in the high half is never used.
template <bool kAsFractions>
std::int64_t fill_vectors(Philox start, std::int64_t count, void* out) {
  const hn::ScalableTag<std::uint64_t> d;
  const hn::Repartition<std::uint32_t, decltype(d)> words;
  const hn::Repartition<float, decltype(d)> floats;
  const auto first_multiplier = hn::Set(words, Philox::kMultipliers[0]);
  const auto second_multiplier = hn::Set(words, Philox::kMultipliers[1]);
  const auto step = static_cast<std::int64_t>(4 * hn::Lanes(d));

  auto positions = hn::Add(hn::Set(d, start.position), hn::Iota(d, 0));
  std::int64_t done = 0;
  for (; done + step <= count; done += step) {
    auto w0 = positions;
    auto w1 = hn::ShiftRight<32>(positions);
    auto w2 = hn::Set(d, start.stream);
    auto w3 = hn::Set(d, start.stream >> 32);
#pragma GCC unroll 10
    for (std::uint64_t round = 0; round < Philox::kRounds; ++round) {
      const auto first = hn::MulEven(hn::BitCast(words, w0), first_multiplier);
      const auto second = hn::MulEven(hn::BitCast(words, w2), second_multiplier);
      const auto low_key = hn::Set(d, start.key + round * Philox::kKeySteps[0]);
      const auto high_key = hn::Set(d, (start.key >> 32) + round * Philox::kKeySteps[1]);
      w0 = hn::Xor(hn::ShiftRight<32>(second), hn::Xor(w1, low_key));
      w2 = hn::Xor(hn::ShiftRight<32>(first), hn::Xor(w3, high_key));
      w1 = second;
      w3 = first;
    }
    auto low = hn::OddEven(hn::BitCast(words, hn::ShiftLeft<32>(w1)), hn::BitCast(words, w0));
    auto high = hn::OddEven(hn::BitCast(words, hn::ShiftLeft<32>(w3)), hn::BitCast(words, w2));
    if constexpr (kAsFractions) {
      low = hn::OrAnd(hn::Set(words, kBitsOfOne), low, hn::Set(words, kMantissa));
      high = hn::OrAnd(hn::Set(words, kBitsOfOne), high, hn::Set(words, kMantissa));
      low = hn::BitCast(words, hn::Sub(hn::BitCast(floats, low), hn::Set(floats, 1)));
      high = hn::BitCast(words, hn::Sub(hn::BitCast(floats, high), hn::Set(floats, 1)));
    }
    // Staged, since `out` may hold neither this type nor its alignment.
    HWY_ALIGN std::uint64_t staged[2 * hn::MaxLanes(d)];
    hn::StoreInterleaved2(hn::BitCast(d, low), hn::BitCast(d, high), d, staged);
    std::memcpy(static_cast<char*>(out) + 4 * done, staged, 4 * step);
    positions = hn::Add(positions, hn::Set(d, hn::Lanes(d)));
  }
  return done;
}
#endif

void fill(Philox start, std::int64_t count, bool as_fractions, void* out) {
  std::int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  done =
      as_fractions ? fill_vectors<true>(start, count, out) : fill_vectors<false>(start, count, out);
#endif
  for (; done < count; done += 4) {
    Philox::Block block = start.skipping(done / 4).block();
    for (std::uint32_t& word : block) {
      if (!as_fractions) break;
      word =
          std::bit_cast<std::uint32_t>(std::bit_cast<float>((word & kMantissa) | kBitsOfOne) - 1);
    }
    std::memcpy(static_cast<char*>(out) + 4 * done, block.data(), 4 * HWY_MIN(count - done, 4));
  }
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(fill);

Philox::Block Philox::block() const {
  const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  Block words = {low(position), low(position >> 32), low(stream), low(stream >> 32)};
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    const std::uint64_t first = std::uint64_t{words[0]} * kMultipliers[0];
    const std::uint64_t second = std::uint64_t{words[2]} * kMultipliers[1];
    words = {low(second >> 32) ^ words[1] ^ (low(key) + round * kKeySteps[0]), low(second),
             low(first >> 32) ^ words[3] ^ (low(key >> 32) + round * kKeySteps[1]), low(first)};
  }
  return words;
}

void philox_words(Philox start, std::int64_t count, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(fill)(start, count, false, out);
}

void philox_fractions(Philox start, std::int64_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(fill)(start, count, true, out);
}

}  // namespace suiro::kernels
#endif
