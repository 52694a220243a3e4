#include "suiro/tensor.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/device.h"
#include "core/elements.h"
#include "core/fail.h"
#include "core/memory.h"
#include "core/parallel.h"

namespace suiro {
namespace {

/// The bits that are set in any of the bytes. It reads whole words, since feeds pass through it.
unsigned bits_set_in(const std::uint8_t* bytes, std::int64_t count) {
  std::uint64_t bits = 0;
  for (; count >= 8; count -= 8, bytes += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    bits |= word;
  }
  for (; count > 0; --count) bits |= *bytes++;
  for (const int shift : {32, 16, 8}) bits |= bits >> shift;
  return bits & 0xFF;
}

using Handle = std::shared_ptr<Resource>;

static_assert(sizeof(detail::Buffer) <= kAlignment);

void* elements_of(detail::Buffer* buffer) { return reinterpret_cast<char*>(buffer) + kAlignment; }

std::int64_t count_elements(const Shape& shape) {
  require(shape.is_known(), "a tensor cannot have the shape {}", shape);
  return shape.size();
}

}  // namespace

void detail::destroy(Buffer* buffer) noexcept {
  if (buffer->device != nullptr) return buffer->device->release(buffer);
  if (buffer->dtype == DType::kString) {
    std::destroy_n(static_cast<std::string*>(elements_of(buffer)), buffer->count);
  } else if (buffer->dtype == DType::kResource) {
    std::destroy_n(static_cast<Handle*>(elements_of(buffer)), buffer->count);
  }
  free_block({buffer, buffer->capacity});
}

Tensor::Tensor(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const auto element_size = static_cast<std::int64_t>(size_of(dtype));
  require(element_size > 0, "a tensor cannot have type number {}", static_cast<int>(dtype));
  require(shape_.is_known(), "a tensor cannot have the shape {}", shape_);
  Block block;
  try {
    size_ = shape_.size();
    block = allocate_block(checked_product(size_, element_size) + kAlignment);
  } catch (const Error&) {
    fail(Code::kResourceExhausted, "there is not enough memory for a {} tensor of shape {}", dtype,
         shape_);
  }
  buffer_ = new (block.data) detail::Buffer{{1}, dtype, size_, block.capacity};
  data_ = elements_of(buffer_);
  if (dtype == DType::kString) {
    std::uninitialized_default_construct_n(static_cast<std::string*>(data_), size_);
  } else if (dtype == DType::kResource) {
    std::uninitialized_default_construct_n(static_cast<Handle*>(data_), size_);
  }
}

Tensor Tensor::zeros(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  if (is_plain(dtype)) std::memset(tensor.raw(), 0, tensor.byte_size());
  return tensor;
}

Tensor Tensor::borrow(DType dtype, Shape shape, const void* data) {
  require(is_plain(dtype) && size_of(dtype) > 0, "{} elements cannot be borrowed", dtype);
  Tensor tensor;
  tensor.size_ = count_elements(shape);
  require(data != nullptr || tensor.size_ == 0, "a null pointer has no {} elements", shape);
  // Kernels rely on bools being 0 or 1. NumPy and C take any other byte for true.
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  if (dtype == DType::kBool && bits_set_in(bytes, tensor.size_) > 1) {
    Tensor copy(dtype, std::move(shape));
    std::transform(bytes, bytes + copy.size(), copy.data<bool>(),
                   [](std::uint8_t byte) { return byte != 0; });
    return copy;
  }
  tensor.data_ = const_cast<void*>(data);
  tensor.dtype_ = dtype;
  tensor.shape_ = std::move(shape);
  return tensor;
}

Tensor Tensor::adopt(detail::Buffer* buffer, void* data, Shape shape) {
  Tensor tensor;
  tensor.buffer_ = buffer;
  tensor.data_ = data;
  tensor.size_ = buffer->count;
  tensor.dtype_ = buffer->dtype;
  tensor.shape_ = std::move(shape);
  return tensor;
}

Tensor Tensor::reshaped(Shape shape) const {
  require(count_elements(shape) == size_, "cannot reshape {} to {}", shape_, shape);
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Tensor Tensor::view(std::int64_t offset, Shape shape) const {
  const std::int64_t size = count_elements(shape);
  require(offset >= 0 && size <= size_ - offset, "{} at element {} does not lie within {}", shape,
          offset, shape_);
  Tensor result = *this;
  result.data_ = static_cast<char*>(data_) + offset * size_of(dtype_);
  result.size_ = size;
  result.shape_ = std::move(shape);
  return result;
}

Tensor Tensor::clone() const {
  if (!*this) return {};
  if (device() != nullptr) return device()->download(*this);
  Tensor copy(dtype_, shape_);
  const auto copy_range = [&](std::int64_t begin, std::int64_t end) {
    copy_elements(*this, begin, copy, begin, end - begin);
  };
  constexpr std::int64_t kLeastShared = 1 << 16;
  if (size_ < kLeastShared) {
    copy_range(0, size_);
  } else {
    parallel_for(size_, 0.1, copy_range);
  }

  return copy;
}

void Tensor::fail_dtype(DType wanted) const {
  fail("the tensor holds {} values, not {}", dtype_, wanted);
}

void Tensor::check_size(std::int64_t size) const {
  require(size == size_, "a tensor of shape {} has {} elements, not {}", shape_, size_, size);
}

}  // namespace suiro
