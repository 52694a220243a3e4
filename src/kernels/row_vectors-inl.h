// What the kernels that work along short rows share: the ragged last vector, and activations.
#if defined(SUIRO_KERNELS_ROW_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SUIRO_KERNELS_ROW_VECTORS_INL_H_
#undef SUIRO_KERNELS_ROW_VECTORS_INL_H_
#else
#define SUIRO_KERNELS_ROW_VECTORS_INL_H_
#endif

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/vector_memory-inl.h"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define SUIRO_UNROLLED _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {

template <class D>
inline constexpr std::int64_t kLanesOf = hn::MaxLanes(D());

/// As LoadFirst and StoreFirst, for inner loops in which most vectors are whole. Where there is no
/// masked access, or it is slow as AVX2's store is on AMD's processors, they go by halves.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_first(D d, const T* from, std::int64_t count) {
  if constexpr (kHasMaskedAccess<T>) {
    return LoadFirst(d, from, count);
  } else if constexpr (kLanesOf<D> == 1) {
    return hn::LoadU(d, from);
  } else {
    if (count == kLanesOf<D>) return hn::LoadU(d, from);
    const hn::Half<D> half;
    constexpr std::int64_t kHalf = kLanesOf<D> / 2;
    if (count <= kHalf) return Combine(d, hn::Zero(half), load_first(half, from, count));
    return Combine(d, load_first(half, from + kHalf, count - kHalf), hn::LoadU(half, from));
  }
}

template <class D, class T>
HWY_INLINE void store_first(hn::Vec<D> v, D d, T* to, std::int64_t count) {
  if constexpr (kHasMaskedAccess<T> && HWY_TARGET == HWY_AVX3) {
    StoreFirst(v, d, to, count);
  } else if constexpr (kLanesOf<D> == 1) {
    hn::StoreU(v, d, to);
  } else {
    if (count == kLanesOf<D>) return hn::StoreU(v, d, to);
    const hn::Half<D> half;
    constexpr std::int64_t kHalf = kLanesOf<D> / 2;
    auto rest = LowerHalf(half, v);
    if (count > kHalf) {
      hn::StoreU(rest, half, to);
      rest = UpperHalf(half, v);
      to += kHalf;
      count -= kHalf;
    }
    store_first(rest, half, to, count);
  }
}

/// These two comparisons let NaN through, which Max and Min do not on every processor.
template <class V>
HWY_INLINE V at_least(V v, V bound) {
  return hn::IfThenElse(hn::Le(v, bound), bound, v);
}
template <class V>
HWY_INLINE V at_most(V v, V bound) {
  return hn::IfThenElse(hn::Gt(v, bound), bound, v);
}

template <class D>
HWY_INLINE hn::Vec<D> activate(D d, hn::Vec<D> v, Activation activation) {
  if (activation == Activation::kNone) return v;
  v = at_least(v, hn::Zero(d));
  return activation == Activation::kRelu6 ? at_most(v, hn::Set(d, 6)) : v;
}

/// An epilogue's batch normalisation, for `count` channels from `first` on. It must have one.
template <class D>
class Normalizer {
 public:
  template <class T>
  HWY_INLINE Normalizer(D d, const Epilogue<T>& epilogue, std::int64_t first, std::int64_t count)
      : mean_(load_first(d, epilogue.normalization + first, count)),
        factor_(load_first(d, epilogue.normalization + epilogue.channels + first, count)),
        offset_(load_first(d, epilogue.normalization + 2 * epilogue.channels + first, count)) {}

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> v) const {
    return hn::MulAdd(hn::Sub(v, mean_), factor_, offset_);
  }

 private:
  hn::Vec<D> mean_;
  hn::Vec<D> factor_;
  hn::Vec<D> offset_;
};

/// What follows an epilogue's bias, for `count` channels from `first` on.
template <class D, class T>
HWY_INLINE hn::Vec<D> normalize_and_activate(D d, hn::Vec<D> v, const Epilogue<T>& epilogue,
                                             std::int64_t first, std::int64_t count) {
  if (epilogue.normalization != nullptr) v = Normalizer(d, epilogue, first, count)(v);
  return activate(d, v, epilogue.activation);
}

}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
