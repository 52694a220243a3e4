#include "kernels/simd_targets.h"

#include <cmath>

#include "kernels/halves.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/halves.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Half's own conversions do the tail, and the NaNs, whose bits processors
// change. They do it all on Highway's portable targets, which truncate and lose infinities.
HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
namespace hn = hwy::HWY_NAMESPACE;
#endif

void widen_span(const Half* HWY_RESTRICT in, float* HWY_RESTRICT out, std::int64_t count) {
  std::int64_t i = 0;
#if HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> halves;
  auto any_nan = hn::IsNaN(hn::Zero(d));
  constexpr std::int64_t kLanes = hn::MaxLanes(d);
#pragma GCC unroll 4
  for (; i + kLanes <= count; i += kLanes) {
    const auto x =
        hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(in + i)));
    hn::StoreU(x, d, out + i);
    any_nan = hn::Or(any_nan, hn::IsNaN(x));
  }
  for (std::int64_t k = hn::AllFalse(d, any_nan) ? i : 0; k < i; ++k) {
    if (std::isnan(out[k])) out[k] = static_cast<float>(in[k]);
  }
#endif
  for (; i < count; ++i) out[i] = static_cast<float>(in[i]);
}

void narrow_span(const float* HWY_RESTRICT in, Half* HWY_RESTRICT out, std::int64_t count) {
  std::int64_t i = 0;
#if HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> halves;
  auto any_nan = hn::IsNaN(hn::Zero(d));
  constexpr std::int64_t kLanes = hn::MaxLanes(d);
#pragma GCC unroll 4
  for (; i + kLanes <= count; i += kLanes) {
    const auto x = hn::LoadU(d, in + i);
    hn::StoreU(hn::DemoteTo(halves, x), halves, reinterpret_cast<hwy::float16_t*>(out + i));
    any_nan = hn::Or(any_nan, hn::IsNaN(x));
  }
  for (std::int64_t k = hn::AllFalse(d, any_nan) ? i : 0; k < i; ++k) {
    if (std::isnan(in[k])) out[k] = Half(in[k]);
  }
#endif
  for (; i < count; ++i) out[i] = Half(in[i]);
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
