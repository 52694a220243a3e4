// Factoring matrices.
#include <algorithm>

#include "kernels/qr.h"
#include "ops/integer_input.h"
#include "ops/op.h"
#include "suiro/array.h"
#include "suiro/linalg.h"
#include "suiro/math.h"

namespace suiro {
namespace {

void qr_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  require_min_rank(input, 2, "the input");
  if (!input.has_rank()) return;
  const std::int64_t rows = input.dim(-2);
  const std::int64_t columns = input.dim(-1);
  // The lesser of two sizes is kUnknown if either is.
  const std::int64_t inner = c.attr<bool>("full_matrices") ? rows : std::min(rows, columns);
  const Shape batch = input.slice(0, input.rank() - 2);
  c.set_output(0, batch.concat({rows, inner}));
  c.set_output(1, batch.concat({inner, columns}));
}

void qr_kernel(KernelContext& c) {
  const Tensor input = c.input(0).cast(float64);
  Tensor q(float64, c.output_shape(0));
  Tensor r(float64, c.output_shape(1));
  const std::int64_t rows = input.dim(-2);
  const std::int64_t columns = input.dim(-1);
  const std::int64_t inner = q.dim(-1);
  const std::int64_t count = size_between(input.shape(), 0, input.rank() - 2);
  for (std::int64_t i = 0; i < count; ++i) {
    kernels::qr(input.data<double>() + i * rows * columns, rows, columns, inner,
                q.data<double>() + i * rows * inner, r.data<double>() + i * inner * columns);
  }
  c.set_output(0, q.cast(c.output_dtype(0)));
  c.set_output(1, r.cast(c.output_dtype(1)));
}

/// Seeger et al., "Auto-differentiating linear algebra", 2017.
void qr_gradient(GradientContext& g) {
  const Output q = g.output(0);
  const Output r = g.output(1);
  if (!dims_compatible(r.shape().dim(-2), r.shape().dim(-1))) {
    fail(Code::kNotSupported,
         "its gradient needs a square R, not one of shape {}; factor a matrix that is at least as "
         "tall as wide, without full_matrices",
         r.shape());
  }
  const Output mixed =
      matmul(r, g.grad(1), {.transpose_b = true}) - matmul(g.grad(0), q, {.transpose_a = true});
  const Output lower = call("MatrixBandPart", {mixed, -1, 0});
  const Output mirrored =
      call("MatrixSetDiag", {lower + matrix_transpose(lower), call("MatrixDiagPart", {mixed})});
  const Output scaled = matrix_transpose(g.grad(0) + matmul(q, mirrored));
  g.set(0, matrix_transpose(call("MatrixTriangularSolve", {r, scaled}, {{"lower", false}})));
}

}  // namespace

void register_decomposition_ops(Registry& ops) {
  ops.add("Qr(input: T; full_matrices: bool = false, T: floating) -> q: T, r: T")
      .shape(qr_shape)
      .kernel(qr_kernel)
      .gradient(qr_gradient);
}

}  // namespace suiro
