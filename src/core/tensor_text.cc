// Tensors as text, in the form that TensorFlow's Print and Assert use.
#include <complex>
#include <ostream>

#include "core/elements.h"
#include "core/fail.h"
#include "suiro/tensor.h"

namespace suiro {
namespace {

std::string element_text(const Tensor& tensor, std::int64_t index) {
  const DType dtype = tensor.dtype();
  const Tensor element = tensor.view(index, {});
  if (dtype == DType::kString) return element.item<std::string>();
  if (dtype == DType::kResource) return "<handle>";
  if (dtype == DType::kBool) return element.item<bool>() ? "true" : "false";
  if (dtype == uint64) return std::to_string(element.item<std::uint64_t>());
  if (is_integer(dtype)) return std::to_string(integer_at(element));
  if (dtype == float64) return fmt::format("{}", element.item<double>());
  if (is_floating(dtype)) return fmt::format("{}", element.cast(float32).item<float>());
  const auto value = element.cast(complex128).item<std::complex<double>>();
  return fmt::format("{:g}{:+g}j", value.real(), value.imag());
}

/// How many of the innermost dimensions start anew at element `index`.
int rows_starting_at(const Shape& shape, std::int64_t index) {
  int count = 0;
  for (int axis = shape.rank() - 1; axis >= 0 && index % shape[axis] == 0; --axis, ++count) {
    index /= shape[axis];
  }
  return count;
}

}  // namespace

std::string Tensor::to_string(std::int64_t limit) const {
  if (!*this) return "<no tensor>";
  if (size_ == 0) return "[]";
  if (rank() == 0) return element_text(*this, 0);
  const std::int64_t shown = limit < 0 ? size_ : std::min(limit, size_);
  std::string text(rank(), '[');
  for (std::int64_t index = 0; index < shown; ++index) {
    if (index > 0) {
      const int rows = rows_starting_at(shape_, index);
      text.append(rows, ']').append(" ").append(rows, '[');
    }
    text += element_text(*this, index);
  }
  if (shown < size_) text += "...";
  return text.append(rank(), ']');
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << tensor.to_string();
}

}  // namespace suiro
