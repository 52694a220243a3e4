#include "kernels/simd_targets.h"

#include <bit>

#include "kernels/halves.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/halves.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Highway's own conversions truncate and lose infinities on its portable target. These have no
// branches, so the compiler vectorises a loop of fixed length for each target.
HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using Bits = std::uint32_t;

constexpr int kBlock = 64;
constexpr int kDroppedBits = 13;
constexpr Bits kExponentShift = (127 - 15) << 23;
constexpr Bits kFloatInfinity = 0x7f800000;
constexpr Bits kHalfInfinity = 0x7c00;
constexpr Bits kHalfNan = 0x7e00;

HWY_INLINE Bits choose(bool condition, Bits if_true, Bits if_false) {
  const Bits mask = 0 - static_cast<Bits>(condition);
  return (if_true & mask) | (if_false & ~mask);
}

HWY_INLINE float widened(Bits half) {
  const Bits magnitude = half & 0x7fff;
  const auto tiny = std::bit_cast<Bits>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  Bits bits = (magnitude << kDroppedBits) + kExponentShift;
  bits = choose(magnitude < 0x400, tiny, bits);
  bits = choose(magnitude >= kHalfInfinity, bits | kFloatInfinity, bits);
  return std::bit_cast<float>(bits | (half & 0x8000) << 16);
}

HWY_INLINE std::uint16_t narrowed(float value) {
  const Bits magnitude = std::bit_cast<Bits>(value) & 0x7fffffff;
  // The last bit of 0.5 is worth the least half, so the sum rounds to a multiple of that.
  const Bits tiny =
      std::bit_cast<Bits>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<Bits>(0.5F);
  const Bits to_even = 0xfff + (magnitude >> kDroppedBits & 1);
  Bits bits = (magnitude - kExponentShift + to_even) >> kDroppedBits;
  bits = choose(magnitude < std::bit_cast<Bits>(0x1p-14F), tiny, bits);
  bits = choose(magnitude >= std::bit_cast<Bits>(0x1p16F), kHalfInfinity, bits);
  bits = choose(magnitude > kFloatInfinity, kHalfNan, bits);
  return static_cast<std::uint16_t>(bits | (std::bit_cast<Bits>(value) >> 16 & 0x8000));
}

void widen_span(const Half* HWY_RESTRICT in, float* HWY_RESTRICT out, std::int64_t count) {
  for (; count >= kBlock; count -= kBlock, in += kBlock, out += kBlock) {
    for (int i = 0; i < kBlock; ++i) out[i] = widened(in[i].bits);
  }
  for (int i = 0; i < count; ++i) out[i] = widened(in[i].bits);
}

void narrow_span(const float* HWY_RESTRICT in, Half* HWY_RESTRICT out, std::int64_t count) {
  for (; count >= kBlock; count -= kBlock, in += kBlock, out += kBlock) {
    for (int i = 0; i < kBlock; ++i) out[i].bits = narrowed(in[i]);
  }
  for (int i = 0; i < count; ++i) out[i].bits = narrowed(in[i]);
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(widen_span);
HWY_EXPORT(narrow_span);

void widen_halves(const Half* in, float* out, std::int64_t count) {
  HWY_DYNAMIC_DISPATCH(widen_span)(in, out, count);
}

void narrow_to_halves(const float* in, Half* out, std::int64_t count) {
  HWY_DYNAMIC_DISPATCH(narrow_span)(in, out, count);
}

}  // namespace suiro::kernels
#endif
