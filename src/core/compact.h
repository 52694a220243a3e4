// A slice may be a view, which keeps all of its source alive. What keeps values for long must
// therefore copy the small ones.
#pragma once

#include <cstdint>

#include "core/elements.h"

namespace suiro {

/// Whether `tensor` keeps alive far more elements than its own, in the host's memory.
inline bool is_small_view(const Tensor& tensor) {
  // A copy of a few numbers would take as much room. One string may be of any size.
  const std::int64_t slack = is_plain(tensor.dtype()) ? 16 : 0;
  const detail::Buffer* buffer = tensor.buffer();
  return buffer != nullptr && buffer->device == nullptr &&
         buffer->count > 2 * tensor.size() + slack;
}

/// `tensor` itself, or a copy if it is a small view.
inline Tensor compact(const Tensor& tensor) {
  return is_small_view(tensor) ? tensor.clone() : tensor;
}

/// The same for a value that outlives the run, which must not be borrowed either.
inline Tensor retain_compact(const Tensor& tensor) {
  return tensor.is_borrowed() ? tensor.clone() : compact(tensor);
}

}  // namespace suiro
