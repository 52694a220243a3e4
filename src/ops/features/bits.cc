// Values as bits: logic and shifts on integers, and reinterpretation.
#include <algorithm>
#include <cstring>

#include "ops/math/elementwise.h"
#include "ops/op.h"

namespace suiro {
namespace {

void bitcast_shape(ShapeContext& c) {
  const auto from = static_cast<std::int64_t>(size_of(c.input_dtype(0)));
  const auto to = static_cast<std::int64_t>(size_of(c.attr<DType>("type")));
  const Shape& shape = c.input(0);
  if (from == to || !shape.has_rank()) return c.set_output(shape);
  if (from > to) return c.set_output(shape.concat({from / to}));
  require(shape.rank() > 0 && dims_compatible(shape.dim(-1), to / from),
          "one {} takes {} values of {}, but the input has shape {}", c.attr<DType>("type"),
          to / from, c.input_dtype(0), shape);
  c.set_output(shape.slice(0, shape.rank() - 1));
}

void bitcast_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  if (out.size() > 0) std::memcpy(out.raw(), c.input(0).raw(), out.size() * size_of(out.dtype()));
}

}  // namespace

void register_bit_ops(Registry& ops) {
  using enum kernels::Elementwise;
  constexpr std::string_view kOfTwo = "(x: T, y: T; T: integer) -> z: T";
  add_elementwise(ops, "BitwiseAnd", kOfTwo, kBitwiseAnd).no_gradient();
  add_elementwise(ops, "BitwiseOr", kOfTwo, kBitwiseOr).no_gradient();
  add_elementwise(ops, "BitwiseXor", kOfTwo, kBitwiseXor).no_gradient();
  add_elementwise(ops, "LeftShift", kOfTwo, kLeftShift).no_gradient();
  add_elementwise(ops, "RightShift", kOfTwo, kRightShift).no_gradient();
  add_elementwise(ops, "Invert", "(x: T; T: integer) -> y: T", kInvert).no_gradient();
  ops.add("Bitcast(input: T; T: number, type: number) -> output: type")
      .shape(bitcast_shape)
      .kernel(bitcast_kernel)
      .no_gradient();
}

}  // namespace suiro
