// Factoring matrices.
#include <algorithm>

#include "kernels/linalg/factor.h"
#include "ops/math/matrix_stack.h"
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
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* q = io.output(0);
    T* r = io.output(1);
    if (c.input(0).size() == 0) return set_identities(q, c.output_shape(0));
    const std::int64_t inner = c.output_shape(0).dim(-1);
    for_each_matrix(c, io, [&](std::int64_t i, const kernels::MatrixView<T>& a) {
      kernels::qr(a, inner, q + i * a.rows * inner, r + i * inner * a.columns);
    });
  });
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
