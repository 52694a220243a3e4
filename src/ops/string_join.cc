// Joining strings, which a sharded Saver does to name its temporary files.
#include "ops/op.h"

namespace suiro {
namespace {

void join_shape(ShapeContext& c) {
  std::optional<Shape> shape;
  bool all_scalars = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const Shape& input = c.input(i);
    all_scalars = all_scalars && input.rank() == 0;
    if (input.rank() <= 0) continue;
    require(!shape || shape->is_compatible_with(input),
            "cannot join strings of shapes {} and {}; all but scalars must have one shape",
            shape.value_or(input), input);
    shape = shape ? merge_shapes(*shape, input) : input;
  }
  c.set_output(shape.value_or(all_scalars ? Shape{} : Shape::unknown()));
}

void join_kernel(KernelContext& c) {
  const auto& separator = c.attr<std::string>("separator");
  Tensor& output = c.allocate();
  for (std::int64_t k = 0; k < output.size(); ++k) {
    std::string joined;
    for (int i = 0; i < c.num_inputs(); ++i) {
      if (i > 0) joined += separator;
      joined += c.input(i).data<std::string>()[c.input(i).rank() == 0 ? 0 : k];
    }
    output.data<std::string>()[k] = std::move(joined);
  }
}

}  // namespace

void register_string_join_ops(Registry& ops) {
  ops.add("StringJoin(inputs: N*string; N: int, separator: string = '') -> output: string")
      .shape(join_shape)
      .kernel(join_kernel)
      .no_gradient()
      .exported("string_join");
}

}  // namespace suiro
