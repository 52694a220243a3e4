// Values as bits: logic and shifts on integers, and reinterpretation.
#include <algorithm>
#include <cstring>

#include "ops/sparse/sparse_rows.h"

namespace suiro {
namespace {

/// How the integers of one type behave once they are widened to 64 bits.
struct IntegerKind {
  std::int64_t bits;
  bool is_signed;

  std::uint64_t shift(std::int64_t wanted) const {
    if (!is_signed && wanted < 0) return bits - 1;
    return std::clamp<std::int64_t>(wanted, 0, bits - 1);
  }
};

using BitRule = std::uint64_t (*)(std::uint64_t x, std::int64_t y, IntegerKind kind);

std::uint64_t and_bits(std::uint64_t x, std::int64_t y, IntegerKind /*kind*/) { return x & y; }
std::uint64_t or_bits(std::uint64_t x, std::int64_t y, IntegerKind /*kind*/) { return x | y; }
std::uint64_t xor_bits(std::uint64_t x, std::int64_t y, IntegerKind /*kind*/) { return x ^ y; }
std::uint64_t not_bits(std::uint64_t x, std::int64_t /*y*/, IntegerKind /*kind*/) { return ~x; }
std::uint64_t shift_left(std::uint64_t x, std::int64_t y, IntegerKind kind) {
  return x << kind.shift(y);
}
std::uint64_t shift_right(std::uint64_t x, std::int64_t y, IntegerKind kind) {
  return kind.is_signed ? static_cast<std::int64_t>(x) >> kind.shift(y) : x >> kind.shift(y);
}

template <BitRule kRule>
void bits_kernel(KernelContext& c) {
  const DType dtype = c.output_dtype();
  const IntegerKind kind{8 * static_cast<std::int64_t>(size_of(dtype)), !is_unsigned(dtype)};
  const Tensor x = c.input(0).cast(int64);
  const Tensor y = c.input(c.num_inputs() - 1).cast(int64);
  Tensor z(int64, c.output_shape());
  const auto at = [&](const Tensor& operand, std::int64_t i) {
    const bool is_whole = operand.size() == z.size();
    return operand.data<std::int64_t>()[is_whole ? i : broadcast_offset(i, z.shape(), operand)];
  };
  for (std::int64_t i = 0; i < z.size(); ++i) {
    z.data<std::int64_t>()[i] = static_cast<std::int64_t>(kRule(at(x, i), at(y, i), kind));
  }
  c.set_output(0, z.cast(dtype));
}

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
  const auto add = [&](std::string_view type, Kernel kernel) {
    ops.add(type, "(x: T, y: T; T: integer) -> z: T")
        .shape(broadcast_shape)
        .kernel(kernel)
        .no_gradient();
  };
  add("BitwiseAnd", bits_kernel<and_bits>);
  add("BitwiseOr", bits_kernel<or_bits>);
  add("BitwiseXor", bits_kernel<xor_bits>);
  add("LeftShift", bits_kernel<shift_left>);
  add("RightShift", bits_kernel<shift_right>);
  ops.add("Invert(x: T; T: integer) -> y: T")
      .shape(unchanged_shape)
      .kernel(bits_kernel<not_bits>)
      .no_gradient();
  ops.add("Bitcast(input: T; T: number, type: number) -> output: type")
      .shape(bitcast_shape)
      .kernel(bitcast_kernel)
      .no_gradient();
}

}  // namespace suiro
