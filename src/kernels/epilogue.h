#pragma once

#include <cstdint>

namespace suiro::kernels {

enum class Activation : std::uint8_t { kNone, kRelu, kRelu6 };

/// What a product or a convolution does to each result before storing it. The bits are those that
/// separate ops would give.
template <class T>
struct Epilogue {
  const T* bias = nullptr;  ///< One for each column or output channel.
  Activation activation = Activation::kNone;

  bool is_empty() const { return bias == nullptr && activation == Activation::kNone; }
  /// The epilogue of the columns from `first` on.
  Epilogue from(std::int64_t first) const {
    return {bias == nullptr ? nullptr : bias + first, activation};
  }
};

}  // namespace suiro::kernels
