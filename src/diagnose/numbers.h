// Looking for NaNs and infinities in tensors of any type.
#pragma once

#include <cstdint>
#include <string>

#include "suiro/tensor.h"

namespace suiro::diagnose {

/// From good to bad.
enum class Health : std::uint8_t { kFinite, kInfinite, kNan };

constexpr bool has_fractions(DType dtype) { return is_floating(dtype) || is_complex(dtype); }

/// That of its worst element.
Health health_of(const Tensor& tensor);
Health health_at(const Tensor& tensor, std::int64_t index);

/// "float32[2,3], from -1 to 2.5, 1 is 0, 2 are NaN"
std::string describe_range(const Tensor& tensor);
std::string describe_element(const Tensor& tensor, std::int64_t index);

/// The element of `from` that broadcasting puts at `index` of `to`.
std::int64_t broadcast_index(const Shape& from, const Shape& to, std::int64_t index);

}  // namespace suiro::diagnose
