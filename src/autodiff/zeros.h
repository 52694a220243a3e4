// The gradient of a value that turned out not to matter.
#pragma once

#include "suiro/gradients.h"

namespace suiro {

/// The shape that a gradient by `value` has. For a variable's handle, that is the variable's.
const Shape& gradient_shape(Output value);
/// The same, as an int32 vector.
Output gradient_shape_tensor(Output value);

/// Zeros of type `dtype`, as a gradient by `value`.
Output zero_gradient(Output value, DType dtype);
/// No rows at all, as a gradient by `value` with the types of `like`. It has no dense_shape.
IndexedSlices empty_slices(Output value, const IndexedSlices& like);

}  // namespace suiro
