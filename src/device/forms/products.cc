// Matrix products.
#include "device/forms/products.h"

#include <cmath>

namespace suiro::device {
namespace {

/// Below these, narrowing the operands costs more than the tensor cores save.
constexpr double kLeastNarrowedOperations = 5e8;
constexpr std::int64_t kLeastNarrowedSide = 256;
/// Tensor cores truncate as they add, so a longer sum is cut, to stay within 1e-5.
constexpr std::int64_t kMaxSplitDepth = 2048;
/// Rows of bfloat16 must start at multiples of 16 bytes.
constexpr std::int64_t kNarrowAlignment = 8;
/// The first compute capability with bfloat16 and TF32.
constexpr int kAmpere = 8;

std::int64_t rounded_up(std::int64_t size, std::int64_t step) {
  return (size + step - 1) / step * step;
}

/// Leaves a transposition that x is a view of to the library.
void undo_transposition(Array& x, bool& is_transposed) {
  const std::int64_t rows = x.dim(1);
  const std::int64_t columns = x.dim(2);
  const Node& node = x.node();
  if (node.kind != NodeKind::kView || (*x.owner)[node.operands[0]].size != node.size ||
      node.layout.axes !=
          Layout().wrap(columns, rows).wrap(rows, 1).wrap(x.dim(0), rows * columns).axes) {
    return;
  }
  x = {x.owner, node.operands[0], {x.dim(0), columns, rows}};
  is_transposed = !is_transposed;
}

/// Makes an operand bfloat16, with each piece of its summed axis thrice if it is split. Describes
/// it in `matrix`, and returns the distance between its pieces.
std::int64_t narrow_operand(Array& x, Narrowing narrowing, bool is_left, const ProductCall& call,
                            std::int64_t piece_length, Product::Matrix& matrix) {
  const bool sums_rows = is_left == matrix.is_transposed;
  const Domain domain = domain_along(x.shape, sums_rows ? 1 : 2);
  const std::int64_t inner = sums_rows ? rounded_up(domain.inner, kNarrowAlignment) : 1;
  const std::int64_t batch = x.dim(0);
  const Shape whole = {domain.outer, call.pieces * piece_length, inner};
  const Layout block = block_layout(whole, {domain.outer, domain.length, domain.inner},
                                    std::array<std::int64_t, 3>{});
  const Array pieces = embed(x, block, whole, 0);
  x = narrowing == Narrowing::kRounded
          ? map("to_bfloat($0)", uint16, {pieces})
          : split_rows(pieces, domain.outer * call.pieces, "bfloat_part($0, $1)", uint16, is_left);
  matrix.row_stride = sums_rows ? inner : call.pieces * call.product.depth;
  matrix.batch_stride = batch == 1 ? 0 : x.size() / batch;
  return call.product.depth * inner;
}

void matmul_form(const FormContext& c) {
  const bool transpose_a = c.flag("transpose_a") || c.flag("adj_x");
  const bool transpose_b = c.flag("transpose_b") || c.flag("adj_y");
  const Shape batch = c.output_shape().slice(0, c.output_shape().rank() - 2);
  const auto stack = [&](int i) {
    const Array x = c.input(i);
    const Shape matrix = x.shape.slice(x.rank() - 2, x.rank());
    if (size_between(x.shape, 0, x.rank() - 2) == 1) return x.as(Shape{1}.concat(matrix));
    return broadcast(x, batch.concat(matrix)).as(Shape{batch.size()}.concat(matrix));
  };
  Array a = stack(0);
  const Array b = stack(1);
  // A stack of matrices times one matrix is one tall product.
  if (b.dim(0) == 1 && !transpose_a) a = a.as({1, a.dim(0) * a.dim(1), a.dim(2)});
  c.set_output(multiply(c.tracer(), a, transpose_a, b, transpose_b));
}

}  // namespace

Narrowing narrowing_for(const Tracer& tracer, DType dtype, double operations) {
  const GpuPrecision precision = tracer.precision();
  if (dtype != float32 || tracer.card().gpu().major < kAmpere ||
      operations < kLeastNarrowedOperations || precision == GpuPrecision::kTensorFloat32) {
    return Narrowing::kNone;
  }
  return precision == GpuPrecision::kMixed ? Narrowing::kRounded : Narrowing::kSplit;
}

Operands plain_operands(const Tracer& tracer, DType dtype) {
  if (dtype == float64) return Operands::kFloat64;
  const bool may_round =
      tracer.precision() != GpuPrecision::kFloat32 && tracer.card().gpu().major >= kAmpere;
  return may_round ? Operands::kTensorFloat32 : Operands::kFloat32;
}

Array split_rows(const Array& x, std::int64_t rows, std::string_view expression, DType dtype,
                 bool is_left) {
  const auto part = [&](int number) {
    return map(expression, dtype, {x, literal(*x.owner, Tensor::scalar(number))}, true);
  };
  return join(std::array{part(is_left ? 0 : 1), part(is_left ? 1 : 0), part(2)}, rows,
              {3 * x.size()});
}

Array multiply(const Tracer& tracer, Array a, bool transpose_a, Array b, bool transpose_b) {
  undo_transposition(a, transpose_a);
  undo_transposition(b, transpose_b);
  const auto stored = [](const Array& x, bool is_transposed) {
    return Product::Matrix{is_transposed, x.dim(2), x.dim(0) == 1 ? 0 : x.dim(1) * x.dim(2)};
  };
  ProductCall call{{.batch = std::max(a.dim(0), b.dim(0)),
                    .rows = a.dim(transpose_a ? 2 : 1),
                    .columns = b.dim(transpose_b ? 1 : 2),
                    .depth = a.dim(transpose_a ? 1 : 2),
                    .a = stored(a, transpose_a),
                    .b = stored(b, transpose_b)}};
  Product& p = call.product;
  const Shape shape = {p.batch, p.rows, p.columns};
  const DType dtype = a.dtype();
  if (p.depth == 0) return broadcast(Operand(0).beside(a), shape);
  if (std::max({p.batch, p.rows, p.columns, p.depth}) > std::numeric_limits<int>::max() / 4) {
    fail(Code::kUnimplemented,
         "a GPU cannot multiply {} by {}; put this op under tf.device('/cpu:0')", a.shape, b.shape);
  }

  // Each piece of a long sum must be worth a call of its own.
  const double operations = 2.0 * static_cast<double>(shape.size()) *
                            static_cast<double>(std::min(p.depth, kMaxSplitDepth));
  const bool is_broad =
      std::min(p.rows, p.columns) >= kLeastNarrowedSide && p.depth >= kLeastNarrowedSide / 2;
  const Narrowing narrowing =
      is_broad ? narrowing_for(tracer, dtype, operations) : Narrowing::kNone;
  p.operands = narrowing == Narrowing::kNone ? plain_operands(tracer, dtype) : Operands::kBfloat16;
  if (narrowing != Narrowing::kNone) {
    const bool is_split = narrowing == Narrowing::kSplit;
    call.pieces = is_split ? (p.depth + kMaxSplitDepth - 1) / kMaxSplitDepth : 1;
    const std::int64_t piece_length =
        rounded_up((p.depth + call.pieces - 1) / call.pieces, kNarrowAlignment);
    p.depth = (is_split ? 3 : 1) * piece_length;
    call.a_step = narrow_operand(a, narrowing, true, call, piece_length, p.a);
    call.b_step = narrow_operand(b, narrowing, false, call, piece_length, p.b);
  }
  return {a.owner,
          a.owner->add_product({NodeKind::kProduct, dtype, shape.size(), {a.id, b.id}}, call),
          shape};
}

void add_product_forms(Forms& forms) {
  for (const char* type : {"MatMul", "BatchMatMul", "BatchMatMulV2"}) {
    forms.add(type, matmul_form)
        .only_if([](const Step& step, const Program& program) {
          return is_floating(program.values[step.inputs[0]].dtype);
        })
        .counting([](std::span<const Shape> inputs, const Shape& output) {
          // Whichever way round the matrices are, each size is in two of them.
          const auto area = [](const Shape& s) {
            return s.rank() < 2 ? 1.0 : static_cast<double>(s.dim(-1) * s.dim(-2));
          };
          const double batch = static_cast<double>(output.size()) / std::max(area(output), 1.0);
          return 2 * batch * std::sqrt(area(inputs[0]) * area(inputs[1]) * area(output));
        });
  }
}

}  // namespace suiro::device
