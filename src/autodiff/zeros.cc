#include "autodiff/zeros.h"

#include "graph/node.h"
#include "suiro/array.h"

namespace suiro {

const Shape& gradient_shape(Output value) {
  const ValueInfo& info = detail::info_of(value);
  return info.dtype == DType::kResource ? info.held_shape : info.shape;
}

Output gradient_shape_tensor(Output value) {
  if (gradient_shape(value).is_known()) return constant(gradient_shape(value), int32);
  return value.dtype() == DType::kResource ? call("VariableShape", {value}) : shape(value);
}

Output zero_gradient(Output value, DType dtype) {
  const Output zero = call("Fill", {gradient_shape_tensor(value), Tensor::zeros(dtype, {})});
  zero.set_shape(gradient_shape(value));
  return zero;
}

IndexedSlices empty_slices(Output value, const IndexedSlices& like) {
  const Output row_shape =
      call("StridedSlice", {gradient_shape_tensor(value), {1}, {0}, {1}}, {{"end_mask", 1}});
  const Output no_rows = concat({Input{0}, row_shape}, 0);
  return {call("Fill", {no_rows, Tensor::zeros(like.values.dtype(), {})}),
          constant(Tensor(like.indices.dtype(), {0})),
          {}};
}

}  // namespace suiro
