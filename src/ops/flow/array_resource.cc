#include "ops/flow/array_resource.h"

#include <array>

#include "core/device.h"
#include "core/fail.h"
#include "core/shape_math.h"
#include "graph/kernel_context.h"
#include "graph/registry.h"

namespace suiro {
namespace {

Tensor sum_of(const Tensor& a, const Tensor& b) {
  static const OpDef& add = registry().at("Add");
  require(a.shape() == b.shape(), "cannot add gradients of shapes {} and {}", a.shape(), b.shape());
  if (Device* device = a.device() != nullptr ? a.device() : b.device()) {
    const Tensor sum = device->add(a, b);
    return sum ? sum : sum_of(to_host(a), to_host(b));
  }
  Tensor sum;
  const Attrs attrs = {{"T", a.dtype()}};
  const ValueInfo info{.dtype = a.dtype(), .shape = a.shape()};
  const std::array inputs = {&a, &b};
  const std::array outputs = {&sum};
  const KernelContext::Call call{&add, &attrs, inputs, outputs, &info};
  KernelContext context(call);
  if (a.size() == 0) return a;
  add.kernel_function(context);
  return sum;
}

}  // namespace

ArrayResource::ArrayResource(DType dtype, std::int64_t size, const TensorArrayOptions& options)
    : dtype_(dtype), layout_(std::make_shared<Layout>(Layout{options})) {
  require(size >= 0, "a TensorArray's size cannot be {}", size);
  layout_->shapes.resize(size, Shape::unknown());
}

ArrayResource& ArrayResource::of(const Tensor& handle) {
  auto* array = dynamic_cast<ArrayResource*>(resource_of(handle));
  require(array != nullptr, "its input is not a TensorArray");
  require(!array->is_closed_, "the TensorArray has been closed");
  return *array;
}

void ArrayResource::require_dtype(DType dtype) const {
  require(dtype == dtype_, "the TensorArray holds {}, not {}", dtype_, dtype);
}

void ArrayResource::check_index(std::int64_t index, const char* verb) const {
  if (index >= 0 && index < size()) return;
  const bool could_grow = index >= 0 && std::string_view(verb) == "write";
  fail("cannot {} element {} of a TensorArray of size {}{}", verb, index, size(),
       could_grow ? "; make it larger, or with dynamic_size=True" : "");
}

Tensor ArrayResource::read(std::int64_t index, const Shape& shape) {
  check_index(index, "read");
  elements_.resize(size());
  if (Tensor& element = elements_[index]) {
    return is_gradient_ || layout_->options.clear_after_read ? std::move(element) : element;
  }
  const Shape& written = layout_->shapes[index];
  require(is_gradient_ || !written.has_rank(),
          "cannot read element {} of the TensorArray twice; make it with clear_after_read=False",
          index);
  const Shape known = written.has_rank() ? written : merge_shapes(element_shape(), shape);
  require(known.is_known(),
          "element {} of the TensorArray was never written; use the array that write() returns, or "
          "give it a full element_shape to read zeros",
          index);
  return Tensor::zeros(dtype_, known);
}

void ArrayResource::write(std::int64_t index, const Tensor& value) {
  require_dtype(value.dtype());
  if (is_dynamic() && !is_gradient_ && index >= size()) {
    layout_->shapes.resize(index + 1, Shape::unknown());
  }
  check_index(index, "write");
  elements_.resize(size());
  Shape& written = layout_->shapes[index];
  const Shape& expected = written.has_rank() ? written : element_shape();
  require(is_gradient_ || !written.has_rank(),
          "element {} of the TensorArray was written already, and each can be written only once",
          index);
  require(
      expected.is_compatible_with(value.shape()),
      "the TensorArray's elements have shape {}, but element {} has {}; for elements of several "
      "shapes, make it with infer_shape=False",
      expected, index, value.shape());
  Tensor& element = elements_[index];
  element = element ? sum_of(element, value) : value;
  if (is_gradient_) return;
  written = value.shape();
  if (layout_->options.infer_shape) layout_->options.element_shape = written;
}

void ArrayResource::close() {
  is_closed_ = true;
  elements_.clear();
}

const Tensor& ArrayResource::gradient(const std::string& source) {
  Tensor& handle = gradients_[source];
  if (!handle) {
    const auto array = std::make_shared<ArrayResource>(dtype_, 0, TensorArrayOptions{});
    array->is_gradient_ = true;
    array->layout_ = layout_;
    handle = make_handle(array, {2});
  }
  return handle;
}

}  // namespace suiro
