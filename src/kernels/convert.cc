#include "kernels/simd_targets.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>

#include "core/dispatch.h"
#include "core/parallel.h"
#include "kernels/convert.h"
#include "kernels/halves.h"
#include "suiro/tensor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suiro::kernels::HWY_NAMESPACE {
namespace {

template <class T>
constexpr bool kIsComplex = is_complex(dtype_of<T>());

/// C++ leaves a real that is out of range undefined. It is replaced by masks, since a branch would
/// keep the compiler from making vectors.
template <class To, class From>
HWY_INLINE To truncated(From value) {
  using Wide = std::conditional_t<sizeof(To) < 4 || std::is_same_v<To, std::int32_t>, std::int32_t,
                                  std::int64_t>;
  using Bits = hwy::MakeUnsigned<From>;
  constexpr auto kLowest = static_cast<From>(std::numeric_limits<Wide>::min());
  if constexpr (std::is_same_v<To, std::uint64_t>) {
    if (value >= 0x1p63 && value < 0x1p64) return static_cast<To>(value);
  }
  const Bits fits = 0 - static_cast<Bits>(std::fabs(value) < -kLowest);
  const Bits bits = (std::bit_cast<Bits>(value) & fits) | (std::bit_cast<Bits>(kLowest) & ~fits);
  return static_cast<To>(static_cast<Wide>(std::bit_cast<From>(bits)));
}

template <class To, class From>
HWY_INLINE To converted(From value) {
  if constexpr (kIsComplex<From> && kIsComplex<To>) {
    return To(value);
  } else if constexpr (kIsComplex<From>) {
    return converted<To>(value.real());
  } else if constexpr (kIsComplex<To>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (is_integer(dtype_of<To>()) && std::is_floating_point_v<From>) {
    return truncated<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// The compiler vectorises a loop of fixed length for each target, whatever the two widths. It
/// does not store vectors of bool, so those are written as bytes.
template <class From, class To, class Stored>
HWY_INLINE void convert_blocks(const From* HWY_RESTRICT in, Stored* HWY_RESTRICT out,
                               std::int64_t count) {
  constexpr int kBlock = 64;
  if constexpr (!kIsComplex<From> && !kIsComplex<To>) {
    for (; count >= kBlock; count -= kBlock, in += kBlock, out += kBlock) {
      // AVX2 can convert reals only to int32.
      if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, std::int64_t>) {
        int too_large = 0;
        for (int i = 0; i < kBlock; ++i) {
          const auto narrow = truncated<std::int32_t>(in[i]);
          too_large |= static_cast<int>(narrow == std::numeric_limits<std::int32_t>::min());
          out[i] = narrow;
        }
        if (too_large == 0) continue;
      }
      for (int i = 0; i < kBlock; ++i) out[i] = converted<To>(in[i]);
    }
  }
  for (std::int64_t i = 0; i < count; ++i) out[i] = converted<To>(in[i]);
}

template <class From, class To>
void convert_span(const void* in, void* out, std::int64_t count) {
  using Stored = std::conditional_t<std::is_same_v<To, bool>, std::uint8_t, To>;
  if constexpr (std::is_same_v<From, Half> && std::is_same_v<To, float>) {
    widen_halves(static_cast<const Half*>(in), static_cast<float*>(out), count);
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, Half>) {
    narrow_to_halves(static_cast<const float*>(in), static_cast<Half*>(out), count);
  } else if constexpr (std::is_same_v<From, Half> || std::is_same_v<To, Half>) {
    constexpr std::int64_t kPiece = 512;
    float floats[kPiece];
    for (std::int64_t done = 0; done < count; done += kPiece) {
      const std::int64_t size = std::min(kPiece, count - done);
      convert_span<From, float>(static_cast<const From*>(in) + done, floats, size);
      convert_span<float, To>(floats, static_cast<To*>(out) + done, size);
    }
  } else {
    convert_blocks<From, To>(static_cast<const From*>(in), static_cast<Stored*>(out), count);
  }
}

template <class Function>
void dispatch_numbers(DType dtype, const Function& function) {
  dispatch<float, double, std::int32_t, std::int64_t, Half, std::uint8_t, std::int8_t, std::int16_t,
           std::uint16_t, std::uint32_t, std::uint64_t, std::complex<float>, std::complex<double>>(
      dtype, function);
}

Conversion choose_conversion(DType from, DType to) {
  Conversion conversion = nullptr;
  dispatch_numbers(from == DType::kBool ? uint8 : from, [&]<class From>() {
    if (to == DType::kBool) {
      conversion = convert_span<From, bool>;
    } else {
      dispatch_numbers(to, [&]<class To>() { conversion = convert_span<From, To>; });
    }
  });
  return conversion;
}

}  // namespace
}  // namespace suiro::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suiro {
namespace kernels {

HWY_EXPORT(choose_conversion);

Conversion find_conversion(DType from, DType to) {
  const auto converts = [](DType type) { return is_number(type) || type == DType::kBool; };
  return converts(from) && converts(to) ? HWY_DYNAMIC_DISPATCH(choose_conversion)(from, to)
                                        : nullptr;
}

}  // namespace kernels

Tensor Tensor::cast(DType dtype) const {
  if (dtype == dtype_) return *this;
  const kernels::Conversion conversion = kernels::find_conversion(dtype_, dtype);
  if (conversion == nullptr) fail(Code::kUnimplemented, "cannot cast {} to {}", dtype_, dtype);
  Tensor result(dtype, shape_);
  const auto convert = [&](std::int64_t begin, std::int64_t end) {
    conversion(static_cast<const char*>(data_) + begin * size_of(dtype_),
               static_cast<char*>(result.data_) + begin * size_of(dtype), end - begin);
  };
  // Outside a run denormals are kept, as the pool's threads would not do.
  constexpr std::int64_t kLeastShared = 8192;
  const volatile float denormal = std::numeric_limits<float>::denorm_min();
  if (size_ >= kLeastShared && denormal == 0) {
    parallel_for(size_, 0.1, convert);
  } else {
    convert(0, size_);
  }
  return result;
}

}  // namespace suiro
#endif
