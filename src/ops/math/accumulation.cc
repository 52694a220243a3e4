#include "ops/math/accumulation.h"

#include <algorithm>

#include "core/fail.h"
#include "core/shape_math.h"

namespace suiro {

void set_sum_shape(ShapeContext& c, const Shape& term) {
  const Shape& sum = c.input(c.num_inputs() - 1);
  require(sum.is_compatible_with(term), "cannot add terms of shapes {} and {}; all must be equal",
          sum, term);
  c.set_output(merge_shapes(sum, term));
}

Tensor& continue_sum(KernelContext& c) {
  const int last = c.num_inputs() - 1;
  const Tensor& before = c.input(last);
  const bool is_operand =
      std::any_of(c.inputs().begin(), c.inputs().end() - 1,
                  [&](const Tensor* input) { return input->raw() == before.raw(); });
  Tensor& sum = is_operand ? c.allocate() : c.allocate_reusing(0, {last});
  if (sum.raw() != before.raw()) copy_elements(before, 0, sum, 0, sum.size());
  return sum;
}

}  // namespace suiro
