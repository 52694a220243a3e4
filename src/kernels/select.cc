#include "kernels/simd_targets.h"

#include <cstring>

#include "kernels/select.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/select.cc"
#include <hwy/foreach_target.h>

#include "kernels/vector_memory-inl.h"

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

using std::int64_t;

template <std::size_t kSize>
void select_each(const bool* condition, const char* x, const char* y, char* out, int64_t begin,
                 int64_t end) {
  for (int64_t i = begin; i < end; ++i) {
    std::memmove(out + i * kSize, (condition[i] ? x : y) + i * kSize, kSize);
  }
}

/// Does the whole vectors, and returns how many elements they held.
template <class T>
int64_t select_vectors(const bool* condition, const void* x, const void* y, void* out,
                       int64_t count) {
  using D = hn::ScalableTag<T>;
  constexpr int64_t kLanes = hn::MaxLanes(D());
  const D d;
  const hn::Rebind<std::uint8_t, D> d8;
  const hn::Rebind<std::uint32_t, D> d32;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto bytes = hn::LoadU(d8, reinterpret_cast<const std::uint8_t*>(condition + i));
    hn::Vec<D> flags;
    if constexpr (sizeof(T) == 4) {
      flags = hn::PromoteTo(d, bytes);
    } else {
      flags = hn::PromoteTo(d, hn::PromoteTo(d32, bytes));
    }
    hn::StoreU(
        hn::IfThenElse(hn::Eq(flags, hn::Zero(d)), hn::LoadU(d, static_cast<const T*>(y) + i),
                       hn::LoadU(d, static_cast<const T*>(x) + i)),
        d, static_cast<T*>(out) + i);
  }
  return i;
}

void select_span(const bool* condition, const char* x, const char* y, char* out, int64_t count,
                 std::size_t element_size) {
  if (element_size == 4) {
    const int64_t done = select_vectors<std::uint32_t>(condition, x, y, out, count);
    select_each<4>(condition, x, y, out, done, count);
  } else if (element_size == 8) {
    const int64_t done = select_vectors<std::uint64_t>(condition, x, y, out, count);
    select_each<8>(condition, x, y, out, done, count);
  } else {
    const auto each = element_size == 1   ? select_each<1>
                      : element_size == 2 ? select_each<2>
                                          : select_each<16>;
    each(condition, x, y, out, 0, count);
  }
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro::kernels {

HWY_EXPORT(select_span);

void select(const bool* condition, const void* x, const void* y, void* out, std::int64_t count,
            std::size_t element_size) {
  HWY_DYNAMIC_DISPATCH(select_span)
  (condition, static_cast<const char*>(x), static_cast<const char*>(y), static_cast<char*>(out),
   count, element_size);
}

}  // namespace suiro::kernels
#endif
