#pragma once

#include "kernels/convolution.h"

namespace suiro::kernels {

/// The passes of a convolution in which each group of filters reads its own run of channels. The
/// filter is [y taps, x taps, window.channels / groups, filters], and `groups` divides both.
template <class T>
struct Grouped {
  Window window;
  std::int64_t groups;
  std::int64_t filters;

  void convolve(const T* input, const T* filter, T* output, const Epilogue<T>& epilogue) const;
  void input_gradient(const T* filter, const T* output_grad, T* input_grad) const;
  void filter_gradient(const T* input, const T* output_grad, T* filter_grad) const;
};

}  // namespace suiro::kernels
