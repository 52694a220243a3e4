#include "kernels/simd_targets.h"

#include "core/parallel.h"
#include "kernels/convert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

/// The compiler vectorises a loop of fixed length for each target, whatever the two widths.
template <class From, class To>
HWY_INLINE void convert_blocks(const From* HWY_RESTRICT in, To* HWY_RESTRICT out,
                               std::int64_t count) {
  constexpr int kBlock = 64;
  for (; count >= kBlock; count -= kBlock, in += kBlock, out += kBlock) {
    for (int i = 0; i < kBlock; ++i) out[i] = static_cast<To>(in[i]);
  }
  for (int i = 0; i < count; ++i) out[i] = static_cast<To>(in[i]);
}

template <class From, class To>
void convert_span(const void* in, void* out, std::int64_t count) {
  convert_blocks(static_cast<const From*>(in), static_cast<To*>(out), count);
}

template <class From>
Conversion conversion_to(DType to) {
  if (to == float32) return convert_span<From, float>;
  if (to == float64) return convert_span<From, double>;
  if constexpr (std::is_integral_v<From>) {
    if (to == int32) return convert_span<From, std::int32_t>;
    if (to == int64) return convert_span<From, std::int64_t>;
  }
  return nullptr;
}

Conversion choose_conversion(DType from, DType to) {
  if (from == DType::kBool || from == uint8) return conversion_to<std::uint8_t>(to);
  if (from == int32) return conversion_to<std::int32_t>(to);
  if (from == int64) return conversion_to<std::int64_t>(to);
  if (from == float32) return conversion_to<float>(to);
  return from == float64 ? conversion_to<double>(to) : nullptr;
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(choose_conversion);

Conversion find_conversion(DType from, DType to) {
  return HWY_DYNAMIC_DISPATCH(choose_conversion)(from, to);
}

void convert(Conversion conversion, const Tensor& in, Tensor& out) {
  parallel_for(in.size(), 0.1, [&](std::int64_t begin, std::int64_t end) {
    conversion(static_cast<const char*>(in.raw()) + begin * size_of(in.dtype()),
               static_cast<char*>(out.raw()) + begin * size_of(out.dtype()), end - begin);
  });
}

}  // namespace suiro::kernels
#endif
