// Reading and writing the diagonals and bands of matrices.
#include <algorithm>

#include "ops/array/array_op.h"

namespace suiro {
namespace {

struct Matrices {
  /// Those in the last two axes of `shape`.
  static Matrices of(const Shape& shape) {
    return {size_between(shape, 0, shape.rank() - 2), shape.dim(-2), shape.dim(-1)};
  }

  StridedCopy read_diagonals() const {
    const std::int64_t length = std::min(rows, columns);
    return StridedCopy().wrap(length, columns + 1, 1).wrap(count, rows * columns, length);
  }
  StridedCopy write_diagonals() const {
    const std::int64_t length = std::min(rows, columns);
    return StridedCopy().wrap(length, 1, columns + 1).wrap(count, length, rows * columns);
  }

  std::int64_t count;
  std::int64_t rows;
  std::int64_t columns;
};

void diag_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 1, "the diagonal");
  c.set_output(c.input(0).concat(c.input(0)));
}

void diag_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  fill_with_zeros(out);
  const std::int64_t length = c.input(0).size();
  copy_strided(Matrices{1, length, length}.write_diagonals(), c.input(0), out);
}

void diag_part_shape(ShapeContext& c) {
  const Shape& whole = c.input(0);
  if (!whole.has_rank()) return;
  const Shape first = whole.slice(0, whole.rank() / 2);
  const Shape second = whole.slice(whole.rank() / 2, whole.rank());
  require(whole.rank() > 0 && first.is_compatible_with(second),
          "the shape {} must consist of two equal halves", whole);
  c.set_output(merge_shapes(first, second));
}

void diag_part_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  copy_strided(Matrices{1, out.size(), out.size()}.read_diagonals(), c.input(0), out);
}

void matrix_diag_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 1, "the diagonal");
  c.set_output(c.input(0).concat({c.input(0).dim(-1)}));
}

void matrix_diag_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  fill_with_zeros(out);
  copy_strided(Matrices::of(out.shape()).write_diagonals(), c.input(0), out);
}

Shape diagonals_shape(const Shape& matrices) {
  require_min_rank(matrices, 2, "the input");
  if (!matrices.has_rank()) return matrices;
  static_assert(kUnknown < 0, "the lesser size is unknown if either is");
  return matrices.slice(0, matrices.rank() - 2)
      .concat({std::min(matrices.dim(-2), matrices.dim(-1))});
}

void matrix_diag_part_kernel(KernelContext& c) {
  copy_strided(Matrices::of(c.input(0).shape()).read_diagonals(), c.input(0), c.allocate());
}

void set_diag_shape(ShapeContext& c) {
  Shape whole = c.input(0);
  const Shape& diagonal = c.input(1);
  require_min_rank(diagonal, 1, "the diagonal");
  require(diagonals_shape(whole).is_compatible_with(diagonal),
          "a diagonal of shape {} does not fit matrices of shape {}", diagonal, whole);
  if (diagonal.has_rank()) {
    whole = merge_shapes(whole, diagonal.slice(0, diagonal.rank() - 1).concat(Shape::unknown(2)));
  }
  c.set_output(std::move(whole));
}

void set_diag_kernel(KernelContext& c) {
  Tensor& out = c.allocate();
  copy_elements(c.input(0), 0, out, 0, out.size());
  copy_strided(Matrices::of(out.shape()).write_diagonals(), c.input(1), out);
}

void set_diag_gradient(GradientContext& g) {
  if (g.needs(0)) g.set(0, call("MatrixSetDiag", {g.grad(), zeros_like(g.input(1))}));
  if (g.needs(1)) g.set(1, call("MatrixDiagPart", {g.grad()}));
}

void band_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 2, "the input");
  with_rank(c.input(1), 0, "num_lower");
  with_rank(c.input(2), 0, "num_upper");
  c.set_output(c.input(0));
}

void band_kernel(KernelContext& c) {
  const auto [count, rows, columns] = Matrices::of(c.output_shape());
  const std::int64_t lower = integer_at(c.input(1));
  const std::int64_t upper = integer_at(c.input(2));
  require(lower <= rows && upper <= columns,
          "a band of {} lower and {} upper diagonals does not fit matrices of shape {}", lower,
          upper, c.output_shape());
  Tensor& out = c.allocate();
  fill_with_zeros(out);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t first = lower < 0 ? 0 : std::clamp<std::int64_t>(row - lower, 0, columns);
    const std::int64_t last = upper < 0 ? columns : std::min(row + upper + 1, columns);
    const std::int64_t start = row * columns + first;
    copy_strided(StridedCopy(start, start)
                     .wrap(last - first, 1, 1)
                     .wrap(count, rows * columns, rows * columns),
                 c.input(0), out);
  }
}

}  // namespace

void register_diagonal_ops(Registry& ops) {
  ops.add("Diag(diagonal: T; T: number) -> output: T")
      .shape(diag_shape)
      .kernel(diag_kernel)
      .gradient([](GradientContext& g) { g.set(0, call("DiagPart", {g.grad()})); })
      .exported("diag");
  ops.add("DiagPart(input: T; T: number) -> diagonal: T")
      .shape(diag_part_shape)
      .kernel(diag_part_kernel)
      .gradient([](GradientContext& g) { g.set(0, call("Diag", {g.grad()})); })
      .exported("diag_part");
  ops.add("MatrixDiag(diagonal: T; T: type) -> output: T")
      .shape(matrix_diag_shape)
      .kernel(matrix_diag_kernel)
      .gradient([](GradientContext& g) { g.set(0, call("MatrixDiagPart", {g.grad()})); })
      .exported("matrix_diag");
  ops.add("MatrixDiagPart(input: T; T: type) -> diagonal: T")
      .shape([](ShapeContext& c) { c.set_output(diagonals_shape(c.input(0))); })
      .kernel(matrix_diag_part_kernel)
      .gradient([](GradientContext& g) {
        g.set(0, call("MatrixSetDiag", {zeros_like(g.input(0)), g.grad()}));
      })
      .exported("matrix_diag_part");
  ops.add("MatrixSetDiag(input: T, diagonal: T; T: type) -> output: T")
      .shape(set_diag_shape)
      .kernel(set_diag_kernel)
      .gradient(set_diag_gradient)
      .exported("matrix_set_diag");
  ops.add(
         "MatrixBandPart(input: T, num_lower: Tindex, num_upper: Tindex; T: type,"
         " Tindex: index = int64) -> band: T")
      .shape(band_shape)
      .kernel(band_kernel)
      .gradient([](GradientContext& g) {
        g.set(0, call("MatrixBandPart", {g.grad(), g.input(1), g.input(2)}));
      })
      .exported("matrix_band_part");
}

}  // namespace suiro
