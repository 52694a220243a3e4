#pragma once

#include "suiro/input.h"

namespace suiro {

/// An argument that gives a shape. `{}` and an empty list, which have no type, become a scalar's.
inline Input shape_argument(const Input& shape) {
  const bool is_empty = !shape || (shape.is_literal() && shape.shape() == Shape{0});
  return is_empty ? Input(Tensor(int32, {0}), shape.location()) : shape;
}

}  // namespace suiro
