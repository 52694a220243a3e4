#pragma once

#include <span>

#include "suiro/tensor.h"

namespace suiro {

/// A home for elements other than the host's memory. A tensor there is never is_unique(), and its
/// raw() must not be read. It can be held, viewed and reshaped, and these do all else that a stack
/// or a TensorArray needs of it.
class Device {
 public:
  virtual void release(detail::Buffer* buffer) noexcept = 0;
  /// A copy in the host's memory.
  virtual Tensor download(const Tensor& tensor) = 0;
  /// The elements of `pieces`, one after another. A piece may be anywhere.
  virtual Tensor join(std::span<const Tensor> pieces, const Shape& shape) = 0;
  /// The sum of two tensors of one shape, or no tensor if the host must add them.
  virtual Tensor add(const Tensor& a, const Tensor& b) = 0;

 protected:
  ~Device() = default;
};

inline Tensor to_host(const Tensor& tensor) {
  return tensor.device() != nullptr ? tensor.device()->download(tensor) : tensor;
}

}  // namespace suiro
