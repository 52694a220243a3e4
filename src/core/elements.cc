#include "core/elements.h"

#include <algorithm>
#include <cstring>

#include "core/fail.h"

namespace suiro {
namespace {

using Handle = std::shared_ptr<Resource>;

template <class T>
const T* typed(const Tensor& tensor) {
  return static_cast<const T*>(tensor.raw());
}

}  // namespace

void copy_elements(const Tensor& from, std::int64_t from_offset, Tensor& to, std::int64_t to_offset,
                   std::int64_t count) {
  if (count == 0) return;
  if (from.dtype() == DType::kString) {
    std::copy_n(typed<std::string>(from) + from_offset, count, to.data<std::string>() + to_offset);
  } else if (from.dtype() == DType::kResource) {
    std::copy_n(typed<Handle>(from) + from_offset, count,
                static_cast<Handle*>(to.raw()) + to_offset);
  } else {
    const std::size_t size = size_of(from.dtype());
    std::memcpy(static_cast<char*>(to.raw()) + to_offset * size,
                typed<char>(from) + from_offset * size, count * size);
  }
}

std::int64_t integer_at(const Tensor& tensor, std::int64_t index) {
  require(index >= 0 && index < tensor.size(), "a tensor of shape {} has no element {}",
          tensor.shape(), index);
  if (tensor.dtype() == int32) return typed<std::int32_t>(tensor)[index];
  if (tensor.dtype() == int64) return typed<std::int64_t>(tensor)[index];
  require(is_integer(tensor.dtype()), "integers are needed, not {} values", tensor.dtype());
  return tensor.view(index, {}).cast(int64).item<std::int64_t>();
}

std::vector<std::int64_t> to_integers(const Tensor& tensor) {
  if (tensor.size() == 0) return {};
  if (tensor.dtype() == int32) {
    return {typed<std::int32_t>(tensor), typed<std::int32_t>(tensor) + tensor.size()};
  }
  require(is_integer(tensor.dtype()), "integers are needed, not {} values", tensor.dtype());
  return tensor.cast(int64).to_vector<std::int64_t>();
}

Tensor from_integers(std::span<const std::int64_t> values, DType dtype) {
  const auto count = static_cast<std::int64_t>(values.size());
  Tensor result = retain(Tensor::borrow(int64, {count}, values.data()).cast(dtype));
  if (dtype == int64 || count == 0) return result;
  const Tensor kept = result.cast(int64);
  const auto lost = std::mismatch(values.begin(), values.end(), typed<std::int64_t>(kept)).first;
  if (lost != values.end()) fail("{} does not fit in {}", *lost, dtype);

  return result;
}

bool identical(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype()) return false;
  if (!a) return true;
  if (a.shape() != b.shape()) return false;
  if (a.size() == 0 || a.raw() == b.raw()) return true;
  if (a.dtype() == DType::kString) {
    return std::equal(typed<std::string>(a), typed<std::string>(a) + a.size(),
                      typed<std::string>(b));
  }
  return std::memcmp(a.raw(), b.raw(), a.byte_size()) == 0;
}

Tensor make_handle(const std::shared_ptr<Resource>& resource, const Shape& shape) {
  Tensor handle(DType::kResource, shape);
  std::fill_n(static_cast<Handle*>(handle.raw()), handle.size(), resource);
  return handle;
}

Resource* resource_of(const Tensor& handle) {
  return handle.dtype() == DType::kResource && handle.size() > 0 ? typed<Handle>(handle)->get()
                                                                 : nullptr;
}

}  // namespace suiro
