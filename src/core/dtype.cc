#include "suiro/dtype.h"

#include <bit>
#include <cmath>
#include <memory>

namespace suiro {
namespace {

struct Description {
  std::string_view name;
  std::size_t size;
};

constexpr Description describe(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return {"float16", 2};
    case DType::kFloat32:
      return {"float32", 4};
    case DType::kFloat64:
      return {"float64", 8};
    case DType::kComplex64:
      return {"complex64", 8};
    case DType::kComplex128:
      return {"complex128", 16};
    case DType::kInt8:
      return {"int8", 1};
    case DType::kInt16:
      return {"int16", 2};
    case DType::kInt32:
      return {"int32", 4};
    case DType::kInt64:
      return {"int64", 8};
    case DType::kUInt8:
      return {"uint8", 1};
    case DType::kUInt16:
      return {"uint16", 2};
    case DType::kUInt32:
      return {"uint32", 4};
    case DType::kUInt64:
      return {"uint64", 8};
    case DType::kBool:
      return {"bool", 1};
    case DType::kString:
      return {"string", sizeof(std::string)};
    case DType::kResource:
      return {"resource", sizeof(std::shared_ptr<void>)};
    default:
      return {"invalid", 0};
  }
}

constexpr std::uint32_t kFloatInfinity = 0x7f800000;
constexpr std::uint32_t kExponentShift = (127 - 15) << 23;
constexpr int kDroppedBits = 23 - 10;

std::uint32_t half_magnitude(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (bits > kFloatInfinity) return 0x7e00;
  if (value >= 65520.0F) return 0x7c00;
  if (value < 0x1p-14F) return static_cast<std::uint32_t>(std::nearbyint(value * 0x1p24F));
  const std::uint32_t to_even = 0xfff + (bits >> kDroppedBits & 1);
  return (bits - kExponentShift + to_even) >> kDroppedBits;
}

}  // namespace

std::string_view name_of(DType dtype) { return describe(dtype).name; }

std::size_t size_of(DType dtype) { return describe(dtype).size; }

Half::Half(float value)
    : bits(static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) |
                                      half_magnitude(std::fabs(value)))) {}

Half::operator float() const {
  const std::uint32_t magnitude = bits & 0x7fffU;
  float value = static_cast<float>(magnitude) * 0x1p-24F;
  if (magnitude >= 0x7c00) {
    value = std::bit_cast<float>(kFloatInfinity | magnitude << kDroppedBits);
  } else if (magnitude >= 0x400) {
    value = std::bit_cast<float>((magnitude << kDroppedBits) + kExponentShift);
  }
  return (bits & 0x8000) != 0 ? -value : value;
}

}  // namespace suiro
