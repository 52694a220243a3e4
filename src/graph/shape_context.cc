#include "graph/shape_context.h"

#include <algorithm>

#include "core/elements.h"
#include "core/fail.h"
#include "core/shape_math.h"

namespace suiro {
namespace {

// No rule has a use for a longer list of unknown integers.
constexpr std::int64_t kMaxUnknownIntegers = 1024;

}  // namespace

Shape ShapeContext::held_shape(int i) const {
  if (infos_.empty()) return Shape::unknown();
  return infos_[i]->dtype == DType::kResource ? infos_[i]->held_shape : infos_[i]->shape;
}

const Tensor* ShapeContext::value(int i) const {
  used_values_ |= std::uint64_t{1} << std::min(i, 63);
  if (infos_.empty()) return tensors_[i];
  return infos_[i]->value && !infos_[i]->is_partial ? &infos_[i]->value : nullptr;
}

std::optional<std::int64_t> ShapeContext::integer(int i) const {
  require(dims_compatible(input(i).size(), 1), "input {} must be one integer, but has shape {}", i,
          input(i));
  const Tensor* known = value(i);
  return known == nullptr ? std::nullopt : std::optional(integer_at(*known));
}

std::optional<std::vector<std::int64_t>> ShapeContext::integers(int i) const {
  const Tensor* known = value(i);
  return known == nullptr ? std::nullopt : std::optional(to_integers(*known));
}

std::optional<std::vector<std::optional<std::int64_t>>> ShapeContext::partial_integers(
    int i) const {
  if (const auto all = integers(i)) {
    return std::vector<std::optional<std::int64_t>>(all->begin(), all->end());
  }
  const Tensor& partial = infos_[i]->value;
  const std::int64_t count = input(i).has_rank() || !partial ? input(i).size() : partial.size();
  if (count == kUnknown || count > kMaxUnknownIntegers) return std::nullopt;
  std::vector<std::optional<std::int64_t>> elements(count);
  for (std::int64_t k = 0; k < count && partial.size() == count; ++k) {
    if (integer_at(partial, k) != kUnknownElement) elements[k] = integer_at(partial, k);
  }
  return elements;
}

Shape ShapeContext::as_shape(int i) const {
  require(input(i).rank() <= 1, "a shape must be a vector of sizes, not a tensor of shape {}",
          input(i));
  const auto sizes = partial_integers(i);
  if (!sizes) return Shape::unknown();
  Shape shape;
  for (const auto& size : *sizes) {
    require(size.value_or(0) >= 0, "a size cannot be negative, but dimension {} is {}",
            shape.rank(), size.value_or(0));
    shape.push_back(size.value_or(kUnknown));
  }
  return shape;
}

void ShapeContext::forward(int input, int output) {
  ValueInfo& to = outputs_[output];
  to.shape = this->input(input);
  if (infos_.empty()) return;
  to.held_shape = infos_[input]->held_shape;
  to.value = infos_[input]->value;
  to.is_partial = infos_[input]->is_partial;
}

void ShapeContext::set_elements(int i, std::span<const std::int64_t> elements) {
  if (infos_.empty()) return;
  ValueInfo& output = outputs_[i];
  std::vector<std::int64_t> values(elements.begin(), elements.end());
  output.is_partial = std::find(values.begin(), values.end(), kUnknown) != values.end();
  std::replace(values.begin(), values.end(), kUnknown, kUnknownElement);
  output.value = from_integers(values, output.dtype);
  // With no rank, the elements are those that the output has if it is a vector.
  if (output.shape.has_rank()) output.value = output.value.reshaped(output.shape);
}

void unchanged_shape(ShapeContext& c) { c.set_output(c.input(0)); }

void scalar_shape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, {});
}

void broadcast_shape(ShapeContext& c) {
  Shape shape = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = broadcast_shapes(shape, c.input(i));
  c.set_output(std::move(shape));
}

void equal_shapes(ShapeContext& c) {
  Shape shape = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = merge_shapes(shape, c.input(i));
  c.set_output(std::move(shape));
}

}  // namespace suiro
