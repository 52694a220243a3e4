// Softmax along the rows of a matrix of floats or doubles, and the losses built on it.
#pragma once

#include <cstdint>

namespace suiro::kernels {

template <class T>
struct Softmax {
  std::int64_t rows = 0;
  std::int64_t classes = 0;  ///< Must be positive.
  const T* logits = nullptr;
  /// The probabilities, less the labels if there are any. Without labels it may be `logits`.
  T* out = nullptr;
  bool gives_logarithms = false;  ///< Only without labels.

  /// For a cross-entropy: a distribution for each row, or else its class, which must be in range.
  const T* labels = nullptr;
  const std::int64_t* label_indices = nullptr;
  T* losses = nullptr;
};

template <class T>
void softmax(const Softmax<T>& problem);

}  // namespace suiro::kernels
