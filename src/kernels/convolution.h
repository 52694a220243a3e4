// Convolution of NHWC images, of floats or doubles. No size may be zero.
#pragma once

#include <cstdint>

#include "kernels/epilogue.h"
#include "kernels/gemm.h"
#include "kernels/window.h"

namespace suiro::kernels {

/// `filter` is [y taps, x taps, window.channels, filters].
template <class T>
void convolve(const Window& window, std::int64_t filters, const T* input, const T* filter,
              T* output, const Epilogue<T>& epilogue = {});
/// The same, never by Winograd's method.
template <class T>
void convolve_directly(const Window& window, std::int64_t filters, const T* input, const T* filter,
                       T* output, const Epilogue<T>& epilogue);
/// The product that a direct convolution is, whose right operand is the filter.
inline GemmShape as_product(const Window& window, std::int64_t filters) {
  return {window.batch * window.output_pixels(), filters, window.taps() * window.channels};
}
/// With the bits of convolve_directly(), for a filter that pack_right() has packed.
template <class T>
void convolve_packed(const Window& window, std::int64_t filters, const T* input, const T* packed,
                     T* output, const Epilogue<T>& epilogue);
template <class T>
void convolve_input_gradient(const Window& window, std::int64_t filters, const T* filter,
                             const T* output_grad, T* input_grad);
template <class T>
void convolve_filter_gradient(const Window& window, std::int64_t filters, const T* input,
                              const T* output_grad, T* filter_grad);

/// Each channel on its own. `filter` is [y taps, x taps, window.channels, multiplier].
template <class T>
void depthwise(const Window& window, std::int64_t multiplier, const T* input, const T* filter,
               T* output, const Epilogue<T>& epilogue = {});
template <class T>
void depthwise_input_gradient(const Window& window, std::int64_t multiplier, const T* filter,
                              const T* output_grad, T* input_grad);
template <class T>
void depthwise_filter_gradient(const Window& window, std::int64_t multiplier, const T* input,
                               const T* output_grad, T* filter_grad);

}  // namespace suiro::kernels
