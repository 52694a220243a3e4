#include "diagnose/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "core/fail.h"

namespace suiro::diagnose {
namespace {

/// Reads `count` numbers as bits. Without the sign, those of a NaN are above infinity's.
template <class Bits, Bits kInfinity>
Health health_of_bits(const void* data, std::int64_t first, std::int64_t count) {
  // A fixed count lets the compiler use vectors.
  constexpr std::int64_t kBlock = 64;
  const auto* bytes = static_cast<const char*>(data) + first * sizeof(Bits);
  const auto magnitude = [&](std::int64_t index) {
    Bits bits = 0;
    std::memcpy(&bits, bytes + index * sizeof(Bits), sizeof(Bits));
    return static_cast<Bits>(bits & std::numeric_limits<Bits>::max());
  };
  Bits greatest = 0;
  for (std::int64_t start = 0; start < count; start += kBlock) {
    if (start + kBlock <= count) {
      Bits is_suspect = 0;
      for (int i = 0; i < kBlock; ++i) is_suspect |= kInfinity - 1 - magnitude(start + i);
      if (is_suspect >= 0) continue;
    }
    for (std::int64_t i = start; i < std::min(start + kBlock, count); ++i) {
      greatest = std::max(greatest, magnitude(i));
    }
  }
  if (greatest < kInfinity) return Health::kFinite;
  return greatest == kInfinity ? Health::kInfinite : Health::kNan;
}

Health health_of_span(const Tensor& tensor, std::int64_t first, std::int64_t count) {
  const int parts = is_complex(tensor.dtype()) ? 2 : 1;
  first *= parts;
  count *= parts;
  switch (tensor.dtype()) {
    case float16:
      return health_of_bits<std::int16_t, 0x7c00>(tensor.raw(), first, count);
    case float32:
    case complex64:
      return health_of_bits<std::int32_t, 0x7f800000>(tensor.raw(), first, count);
    case float64:
    case complex128:
      return health_of_bits<std::int64_t, 0x7ff0000000000000>(tensor.raw(), first, count);
    default:
      return Health::kFinite;
  }
}

/// A complex number gives two.
Tensor as_doubles(const Tensor& tensor) {
  if (!is_complex(tensor.dtype())) return tensor.cast(float64);
  const DType part = tensor.dtype() == complex64 ? float32 : float64;
  return Tensor::borrow(part, {2 * tensor.size()}, tensor.raw()).cast(float64);
}

std::string describe_number(double value) {
  return std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value);
}

}  // namespace

Health health_of(const Tensor& tensor) { return health_of_span(tensor, 0, tensor.size()); }

Health health_at(const Tensor& tensor, std::int64_t index) {
  return health_of_span(tensor, index, 1);
}

std::string describe_element(const Tensor& tensor, std::int64_t index) {
  const Tensor element = tensor.view(index, {});
  if (is_complex(element.dtype()) || !is_number(element.dtype())) return element.to_string();
  return describe_number(as_doubles(element).item<double>());
}

std::string describe_range(const Tensor& tensor) {
  std::string text = fmt::format("{}{}", tensor.dtype(), tensor.shape());
  if (tensor.size() == 0) return text + ", empty";
  if (!is_number(tensor.dtype())) return text;
  if (tensor.size() == 1) return text + ", " + describe_element(tensor, 0);

  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Tensor doubles = as_doubles(tensor);
  const std::span values(doubles.data<double>(), doubles.size());
  double least = kInfinity;
  double greatest = -kInfinity;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  const auto tell = [&](std::string_view what, std::int64_t count) {
    if (count == std::ssize(values)) {
      text += fmt::format(", all {}", what);
    } else if (count > 0) {
      text += fmt::format(", {} {} {}", count, count == 1 ? "is" : "are", what);
    }
  };
  const auto count = [&](double value) { return std::count(values.begin(), values.end(), value); };
  if (least == greatest) {
    tell(describe_number(least), count(least));
  } else if (least < greatest) {
    text += fmt::format(", from {} to {}", describe_number(least), describe_number(greatest));
    if (is_floating(tensor.dtype())) tell("0", count(0));
  }
  tell("-inf", count(-kInfinity));
  tell("inf", count(kInfinity));
  tell("NaN", std::count_if(values.begin(), values.end(), [](double v) { return std::isnan(v); }));
  return text;
}

std::int64_t broadcast_index(const Shape& from, const Shape& to, std::int64_t index) {
  std::int64_t result = 0;
  std::int64_t stride = 1;
  for (int back = 1; back <= std::min(from.rank(), to.rank()); ++back) {
    const std::int64_t size = from[from.rank() - back];
    const std::int64_t full = to[to.rank() - back];
    if (size == full) result += index % full * stride;
    stride *= size;
    index /= full;
  }
  return result;
}

}  // namespace suiro::diagnose
