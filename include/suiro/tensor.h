#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "suiro/dtype.h"
#include "suiro/shape.h"

#pragma GCC visibility push(default)

namespace suiro {

class Device;

namespace detail {

/// The counted header of a block of elements.
struct Buffer {
  std::atomic<std::int32_t> references{1};
  DType dtype = DType::kInvalid;
  std::int64_t count = 0;
  std::size_t capacity = 0;
  /// Null if the elements are in the host's memory.
  Device* device = nullptr;
};

void destroy(Buffer* buffer) noexcept;

}  // namespace detail

/// A dense, row-major array of values. Copies share their elements, which are freed with the last
/// copy; use clone() for separate ones. Copies may be read and destroyed on different threads.
/// Writing to the elements needs the caller's own lock, unless is_unique().
class Tensor {
 public:
  /// No tensor: converts to false.
  Tensor() = default;
  /// Numbers are left uninitialised. Throws kResourceExhausted if there is no room.
  Tensor(DType dtype, Shape shape);

  static Tensor zeros(DType dtype, Shape shape);

  template <class T>
  static Tensor scalar(T value) {
    Tensor tensor(dtype_of<T>(), {});
    *tensor.data<T>() = std::move(value);
    return tensor;
  }

  /// Copies `values`. Throws unless they are as many as `shape` holds.
  template <class T>
  static Tensor of(const std::vector<T>& values, Shape shape) {
    Tensor tensor(dtype_of<T>(), std::move(shape));
    tensor.check_size(static_cast<std::int64_t>(values.size()));
    T* out = tensor.data<T>();
    for (const auto& value : values) *out++ = value;
    return tensor;
  }
  template <class T>
  static Tensor of(const std::vector<T>& values) {
    return of(values, {static_cast<std::int64_t>(values.size())});
  }
  template <class T>
  static Tensor of(std::initializer_list<T> values) {
    return of(std::vector<T>(values));
  }

  /// Views the caller's numbers without copying. They must outlive the view. The library never
  /// writes to them, and keeps no view of them once the call that was given one returns.
  static Tensor borrow(DType dtype, Shape shape, const void* data);

  Tensor(const Tensor& other)
      : buffer_(other.buffer_),
        data_(other.data_),
        size_(other.size_),
        dtype_(other.dtype_),
        shape_(other.shape_) {
    if (buffer_ != nullptr) buffer_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Tensor(Tensor&& other) noexcept
      : buffer_(std::exchange(other.buffer_, nullptr)),
        data_(other.data_),
        size_(std::exchange(other.size_, 0)),
        dtype_(std::exchange(other.dtype_, DType::kInvalid)),
        shape_(std::move(other.shape_)) {}
  Tensor& operator=(Tensor other) noexcept {
    release();
    buffer_ = std::exchange(other.buffer_, nullptr);
    data_ = other.data_;
    size_ = other.size_;
    dtype_ = other.dtype_;
    shape_ = std::move(other.shape_);
    return *this;
  }
  ~Tensor() { release(); }

  /// Becomes no tensor.
  void reset() noexcept {
    release();
    buffer_ = nullptr;
    size_ = 0;
    dtype_ = DType::kInvalid;
  }

  explicit operator bool() const { return dtype_ != DType::kInvalid; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  std::int64_t dim(int axis) const { return shape_.dim(axis); }
  /// The number of elements.
  std::int64_t size() const { return size_; }
  std::size_t byte_size() const { return static_cast<std::size_t>(size_) * size_of(dtype_); }

  /// The elements, which last as long as any copy or view. Throws unless T matches dtype().
  template <class T>
  T* data() {
    if (dtype_ != dtype_of<T>()) fail_dtype(dtype_of<T>());
    return static_cast<T*>(data_);
  }
  template <class T>
  const T* data() const {
    if (dtype_ != dtype_of<T>()) fail_dtype(dtype_of<T>());
    return static_cast<const T*>(data_);
  }
  void* raw() { return data_; }
  const void* raw() const { return data_; }

  /// The only element. Throws unless there is exactly one, of type T.
  template <class T>
  T item() const {
    check_size(1);
    return *data<T>();
  }
  template <class T>
  std::vector<T> to_vector() const {
    return std::vector<T>(data<T>(), data<T>() + size_);
  }

  /// The same elements, shared, under a shape of the same size.
  Tensor reshaped(Shape shape) const;
  /// The elements from `offset` on, shared, under `shape`.
  Tensor view(std::int64_t offset, Shape shape) const;
  Tensor clone() const;
  /// The elements converted between number types and bool; shared if the type is already `dtype`.
  Tensor cast(DType dtype) const;

  /// Whether this is the only holder of its elements, so that writing to them affects no other.
  bool is_unique() const {
    return buffer_ != nullptr && is_last_holder() && buffer_->device == nullptr;
  }
  bool is_borrowed() const { return buffer_ == nullptr && dtype_ != DType::kInvalid; }

  /// "[[1 2] [3 4]]", with at most `limit` elements; a negative limit shows all.
  std::string to_string(std::int64_t limit = 64) const;

  /// For the library's own use: every tensor that it gives a caller is in the host's memory.
  detail::Buffer* buffer() const { return buffer_; }
  Device* device() const { return buffer_ != nullptr ? buffer_->device : nullptr; }
  /// Takes over one reference to `buffer`, whose elements are at `data`.
  static Tensor adopt(detail::Buffer* buffer, void* data, Shape shape);

 private:
  bool is_last_holder() const { return buffer_->references.load(std::memory_order_acquire) == 1; }
  void release() noexcept {
    if (buffer_ != nullptr &&
        (is_last_holder() || buffer_->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
      detail::destroy(buffer_);
    }
  }
  [[noreturn]] void fail_dtype(DType wanted) const;
  void check_size(std::int64_t size) const;

  detail::Buffer* buffer_ = nullptr;
  void* data_ = nullptr;
  std::int64_t size_ = 0;
  DType dtype_ = DType::kInvalid;
  Shape shape_;
};

std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace suiro

#pragma GCC visibility pop
