// A bundle's variant tensor whose elements each wrap a plain tensor, which is how TensorFlow stores
// the parts of a sparse one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "suiro/tensor.h"

namespace suiro::formats {

/// TensorFlow's DT_VARIANT.
inline constexpr int kVariantTypeNumber = 21;

struct EncodedVariants {
  std::string bytes;
  /// Masked, as an index holds it.
  std::uint32_t checksum = 0;
};

EncodedVariants encode_variants(std::span<const Tensor> tensors);
/// Nothing if they are damaged, or wrap something else.
std::optional<std::vector<Tensor>> decode_variants(const EncodedVariants& encoded);

}  // namespace suiro::formats
