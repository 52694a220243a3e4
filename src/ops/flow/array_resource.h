#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/elements.h"
#include "suiro/tensor_array.h"

namespace suiro {

/// A TensorArray while a graph runs. It belongs to one run, and so to one thread.
class ArrayResource final : public Resource {
 public:
  ArrayResource(DType dtype, std::int64_t size, const TensorArrayOptions& options);

  /// The array behind a handle. Throws if it is something else, or is closed.
  static ArrayResource& of(const Tensor& handle);

  std::int64_t size() const { return std::ssize(layout_->shapes); }
  bool is_dynamic() const { return layout_->options.dynamic_size; }
  /// What is known of every element's shape.
  const Shape& element_shape() const { return layout_->options.element_shape; }
  void require_dtype(DType dtype) const;

  /// An element that was never written is zeros, if `shape` or the array tells its shape.
  Tensor read(std::int64_t index, const Shape& shape);
  void write(std::int64_t index, const Tensor& value);
  void close();

  /// The handle of the array for this one's gradient in the call of gradients() named `source`. It
  /// has the same shapes; writes to an element add up, and a read takes the sum away.
  const Tensor& gradient(const std::string& source);

 private:
  /// What an array shares with its gradients.
  struct Layout {
    TensorArrayOptions options;
    /// Unknown for the elements that were never written.
    std::vector<Shape> shapes;
  };

  void check_index(std::int64_t index, const char* verb) const;

  DType dtype_;
  bool is_gradient_ = false;
  bool is_closed_ = false;
  std::shared_ptr<Layout> layout_;
  std::vector<Tensor> elements_;
  std::map<std::string, Tensor> gradients_;
};

}  // namespace suiro
