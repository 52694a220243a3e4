// Reading and moving the elements of tensors, whatever their type.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "suiro/tensor.h"

namespace suiro {

/// Whether elements can be moved with memcpy: all but strings and resources.
constexpr bool is_plain(DType dtype) {
  return dtype != DType::kString && dtype != DType::kResource;
}

/// Copies `count` elements between tensors of one type. The ranges are not checked.
void copy_elements(const Tensor& from, std::int64_t from_offset, Tensor& to, std::int64_t to_offset,
                   std::int64_t count);

/// Element `index` of a tensor of any integer type.
std::int64_t integer_at(const Tensor& tensor, std::int64_t index = 0);
std::vector<std::int64_t> to_integers(const Tensor& tensor);
/// A vector of `dtype`, which is an integer type. Throws if a value does not fit.
Tensor from_integers(std::span<const std::int64_t> values, DType dtype);

/// Whether type, shape and every bit are equal.
bool identical(const Tensor& a, const Tensor& b);

/// `tensor` itself, or a copy if it is borrowed. Use it for a value that outlives the run.
inline Tensor retain(const Tensor& tensor) {
  return tensor.is_borrowed() ? tensor.clone() : tensor;
}

/// State that ops share through a handle: a variable, a stack, a TensorArray.
class Resource {
 public:
  virtual ~Resource() = default;
};

/// A handle: a tensor of type resource whose elements all refer to `resource`.
Tensor make_handle(const std::shared_ptr<Resource>& resource, const Shape& shape = {});
/// What `handle` refers to; null if it is no handle.
Resource* resource_of(const Tensor& handle);

}  // namespace suiro
