// Span kernels for float and double.
#include "kernels/simd_targets.h"

#include <array>
#include <type_traits>
#include <utility>

#include "kernels/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise_vector.cc"
#include <hwy/foreach_target.h>

#include "kernels/elementwise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

/// Turns a mask into bytes that are 0 or 1, and leaves a vector as it is.
template <Elementwise f, class D, class Result>
HWY_INLINE auto Storable([[maybe_unused]] D d, Result result) {
  if constexpr (gives_bool(f)) {
    const hn::RebindToUnsigned<D> du;
    const auto ones = hn::IfThenElseZero(hn::RebindMask(du, result), hn::Set(du, 1));
    return hn::TruncateTo(hn::Rebind<std::uint8_t, D>(), ones);
  } else {
    return result;
  }
}

/// One loop serves all three forms: a scalar becomes a vector in memory that is never stepped past.
template <Elementwise f, class T>
void run_span(const void* x_span, const void* y_span, void* out_span, std::int64_t count,
              Scalars scalars) {
  using D = hn::ScalableTag<T>;
  using Result = std::conditional_t<gives_bool(f), std::uint8_t, T>;
  constexpr std::int64_t kLanes = hn::MaxLanes(D());
  const D d;
  const hn::Rebind<Result, D> dr;
  const auto* x = static_cast<const T*>(x_span);
  const auto* y = static_cast<const T*>(is_unary(f) ? x_span : y_span);
  auto* out = static_cast<Result*>(out_span);
  std::int64_t x_step = kLanes;
  std::int64_t y_step = kLanes;
  HWY_ALIGN T repeated[kLanes];
  if (!is_unary(f) && scalars != Scalars::kNeither && count > 1) {
    const bool is_x = scalars == Scalars::kX;
    hn::Store(hn::Set(d, is_x ? *x : *y), d, repeated);
    (is_x ? x : y) = repeated;
    (is_x ? x_step : y_step) = 0;
  }
  for (; count >= kLanes; count -= kLanes, x += x_step, y += y_step, out += kLanes) {
    hn::StoreU(Storable<f>(d, Apply<f>(d, hn::LoadU(d, x), hn::LoadU(d, y))), dr, out);
  }
  if constexpr (kLanes > 1) {
    if (count == 0) return;
    // Masked stores are not forwarded to later loads, which would slow a chain of scalar ops.
    const auto xs = count == 1 ? hn::Set(d, *x) : LoadFirst(d, x, count);
    const auto ys = count == 1 ? hn::Set(d, *y) : LoadFirst(d, y, count);
    const auto result = Storable<f>(d, Apply<f>(d, xs, ys));
    if (count == 1) {
      *out = hn::GetLane(result);
    } else {
      StoreFirst(result, dr, out, count);
    }
  }
}

template <Elementwise f, class T>
T run_one(T x, T y) {
  // The narrowest vectors have the least latency.
  const hn::CappedTag<T, 16 / sizeof(T)> d;
  return hn::GetLane(Apply<f>(d, hn::Set(d, x), hn::Set(d, y)));
}

constexpr float nanos_for_float(Elementwise f) {
  using enum Elementwise;
  if (f >= kPolygamma && f <= kRandomGammaGrad) return 20;
  if (f == kPow || f == kAtan2 || (f >= kTan && f <= kBesselI1e && f != kTanh && f != kErf))
    return 1;
  const bool is_series = (f >= kExp && f <= kErf) || (f >= kElu && f <= kSoftplus) ||
                         f == kSigmoid || f == kSoftplusGrad || f == kXlogy;
  return is_series ? 0.3F : 0.1F;
}

template <Elementwise f, class T>
constexpr SpanKernel make_kernel() {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  if constexpr (std::is_void_v<decltype(Apply<f>(D(), std::declval<V>(), std::declval<V>()))>) {
    return {};
  } else {
    SpanKernel kernel = {run_span<f, T>, nanos_for_float(f) * sizeof(T) / sizeof(float), sizeof(T),
                         gives_bool(f) ? 1 : sizeof(T)};
    if constexpr (!gives_bool(f) && std::is_same_v<T, float>) kernel.of_floats = run_one<f, T>;
    if constexpr (!gives_bool(f) && std::is_same_v<T, double>) kernel.of_doubles = run_one<f, T>;
    return kernel;
  }
}

template <class T, int... kIndex>
SpanKernel look_up(Elementwise f, std::integer_sequence<int, kIndex...> /*functions*/) {
  static constexpr SpanKernel kKernels[] = {make_kernel<static_cast<Elementwise>(kIndex), T>()...};
  return kKernels[static_cast<int>(f)];
}

SpanKernel find_span_kernel(Elementwise f, DType dtype) {
  constexpr auto kAll = std::make_integer_sequence<int, kElementwiseCount>();
  if (dtype == float32) return look_up<float>(f, kAll);
  return dtype == float64 ? look_up<double>(f, kAll) : SpanKernel{};
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(find_span_kernel);

SpanKernel real_span_kernel(Elementwise f, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_span_kernel)(f, dtype);
}

}  // namespace suiro::kernels
#endif
