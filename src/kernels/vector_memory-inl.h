// Loading and storing the last, partial vector of a span. Running a loop's tail through the same
// vector code as its body keeps results independent of where a span is cut.
#if defined(SUIRO_KERNELS_VECTOR_MEMORY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_VECTOR_MEMORY_INL_H
#undef SUIRO_KERNELS_VECTOR_MEMORY_INL_H
#else
#define SUIRO_KERNELS_VECTOR_MEMORY_INL_H
#endif

#include "kernels/simd_targets.h"

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Whether the processor can load and store some lanes of type T without touching the others.
template <class T>
#if HWY_IS_ASAN || HWY_IS_MSAN || HWY_IS_TSAN
inline constexpr bool kHasMaskedAccess = false;
#elif HWY_TARGET == HWY_AVX2
inline constexpr bool kHasMaskedAccess = sizeof(T) >= 4;
#else
inline constexpr bool kHasMaskedAccess = HWY_TARGET == HWY_AVX3;
#endif

/// The first `count` lanes from memory, and zeros. `count` is at most the number of lanes.
template <class D>
HWY_INLINE hn::Vec<D> LoadFirst(D d, const hn::TFromD<D>* from, std::size_t count) {
  if constexpr (kHasMaskedAccess<hn::TFromD<D>>) {
    return hn::MaskedLoad(hn::FirstN(d, count), d, from);
  } else {
    hn::TFromD<D> lanes[hn::MaxLanes(D())] = {};
    for (std::size_t i = 0; i < count && i < hn::MaxLanes(D()); ++i) lanes[i] = from[i];
    return hn::LoadU(d, lanes);
  }
}

template <class D>
HWY_INLINE void StoreFirst(hn::Vec<D> v, D d, hn::TFromD<D>* to, std::size_t count) {
  if constexpr (kHasMaskedAccess<hn::TFromD<D>>) {
    hn::BlendedStore(v, hn::FirstN(d, count), d, to);
  } else {
    hn::TFromD<D> lanes[hn::MaxLanes(D())];
    hn::StoreU(v, d, lanes);
    for (std::size_t i = 0; i < count && i < hn::MaxLanes(D()); ++i) to[i] = lanes[i];
  }
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
