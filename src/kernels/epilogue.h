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
  /// Batch normalisation, between the bias and the activation: three rows of `channels` numbers,
  /// which are a mean to take off, a factor and an offset.
  const T* normalization = nullptr;
  std::int64_t channels = 0;

  bool is_empty() const {
    return bias == nullptr && activation == Activation::kNone && normalization == nullptr;
  }
  /// The epilogue of the columns from `first` on.
  Epilogue from(std::int64_t first) const {
    return {bias == nullptr ? nullptr : bias + first, activation,
            normalization == nullptr ? nullptr : normalization + first, channels};
  }
};

}  // namespace suiro::kernels
