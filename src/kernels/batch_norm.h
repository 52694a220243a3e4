// The passes of batch normalisation over [rows, channels] matrices of floats or doubles.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"

namespace suiro::kernels {

/// A matrix, with a value for each channel that is taken off its elements.
template <class T>
struct Centered {
  std::int64_t rows;
  std::int64_t channels;
  const T* x;
  const T* mean;
};

/// For each channel, the sum of the elements times those of `weights`, or squared if that is null.
template <class T>
void sum_centered(const Centered<T>& centered, const T* weights, T* sums);

/// out = centered * scale + offset, plus other * other_scale unless `other` is null, and then
/// activated. The scales and the offset have a value for each channel.
template <class T>
struct Rescaling {
  const T* scale;
  const T* offset;
  const T* other = nullptr;
  const T* other_scale = nullptr;
  Activation activation = Activation::kNone;
};
template <class T>
void rescale(const Centered<T>& centered, const Rescaling<T>& rescaling, T* out);

}  // namespace suiro::kernels
