// Conversion between element types, for literals, feeds and kernels that widen rare types.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "core/dispatch.h"
#include "suiro/tensor.h"

namespace suiro {
namespace {

template <class T>
constexpr bool kIsComplex = is_complex(dtype_of<T>());

/// C++ leaves a real that is out of range undefined; this gives what x86 does, as TensorFlow does.
template <class To>
To truncate(double value) {
  using Wide = std::conditional_t<sizeof(To) < 4 || std::is_same_v<To, std::int32_t>, std::int32_t,
                                  std::int64_t>;
  constexpr Wide kLowest = std::numeric_limits<Wide>::min();
  if constexpr (std::is_same_v<To, std::uint64_t>) {
    if (value >= 0x1p63 && value < 0x1p64) return static_cast<To>(value);
  }
  const bool fits = std::fabs(value) < -static_cast<double>(kLowest);
  return static_cast<To>(fits ? static_cast<Wide>(value) : kLowest);
}

template <class To, class From>
To convert_element(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert_element<To>(static_cast<float>(value));
  } else if constexpr (kIsComplex<From> && kIsComplex<To>) {
    return To(value);
  } else if constexpr (kIsComplex<From>) {
    return convert_element<To>(value.real());
  } else if constexpr (kIsComplex<To>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_same_v<To, Half>) {
    return Half(static_cast<float>(value));
  } else if constexpr (is_integer(dtype_of<To>()) && std::is_floating_point_v<From>) {
    return truncate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class Function>
void dispatch_numbers(DType dtype, const Function& function) {
  dispatch<float, double, std::int32_t, std::int64_t, bool, Half, std::uint8_t, std::int8_t,
           std::int16_t, std::uint16_t, std::uint32_t, std::uint64_t, std::complex<float>,
           std::complex<double>>(dtype, function);
}

}  // namespace

Tensor Tensor::cast(DType dtype) const {
  if (dtype == dtype_) return *this;
  const auto convertible = [](DType type) { return is_number(type) || type == DType::kBool; };
  if (!convertible(dtype_) || !convertible(dtype)) {
    fail(Code::kUnimplemented, "cannot cast {} to {}", dtype_, dtype);
  }
  Tensor result(dtype, shape_);
  dispatch_numbers(dtype_, [&]<class From>() {
    dispatch_numbers(dtype, [&]<class To>() {
      const auto* in = static_cast<const From*>(data_);
      std::transform(in, in + size_, static_cast<To*>(result.data_), convert_element<To, From>);
    });
  });
  return result;
}

}  // namespace suiro
