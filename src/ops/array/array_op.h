// What a file that defines a family of array ops needs.
#pragma once

#include "ops/array/movement.h"
#include "ops/integer_input.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro {

/// Sets the gradient of input `i`, and tells it the static shape of that input.
inline void set_shaped(GradientContext& g, int i, Output gradient) {
  gradient.set_shape(g.input(i).shape());
  g.set(i, gradient);
}

/// The dense gradients of all outputs.
inline std::vector<Input> output_gradients(GradientContext& g) {
  std::vector<Input> gradients;
  for (int i = 0; i < g.op().num_outputs(); ++i) gradients.emplace_back(g.grad(i));
  return gradients;
}

/// The value of a scalar integer, if it is known while building.
inline std::optional<std::int64_t> static_integer(Output scalar) {
  const Tensor value = scalar.static_value();
  if (!value || value.size() != 1) return std::nullopt;
  return integer_at(value);
}

/// `vector[first:last]`, where either bound may be absent.
inline Output part_of(Output vector, const Input& first, const Input& last = {}) {
  return subscript(vector, {Subscript::range(first, last)});
}

/// `shape` with `size` at `axis`.
inline Shape with_dim(Shape shape, int axis, std::int64_t size) {
  shape[axis] = size;
  return shape;
}

/// Input `i`, which must be a scalar, if it is known.
inline std::optional<std::int64_t> scalar_input(const ShapeContext& c, int i,
                                                std::string_view what) {
  return IntegerInput(c, i, what, 0)[0];
}

}  // namespace suiro
