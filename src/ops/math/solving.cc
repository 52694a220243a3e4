// Inverses, determinants, linear systems and spectra of stacks of matrices.
#include <algorithm>
#include <cmath>

#include "kernels/linalg/factor.h"
#include "ops/array/array_op.h"
#include "ops/math/matrix_stack.h"
#include "suiro/linalg.h"

namespace suiro {
namespace {

using kernels::MatrixView;
using std::int64_t;

Shape systems_batch(const Shape& matrices) {
  require_min_rank(matrices, 2, "the input");
  return matrices.slice(0, matrices.rank() - 2);
}

int64_t side_of(const Shape& matrices) {
  require_min_rank(matrices, 2, "the input");
  require(dims_compatible(matrices.dim(-2), matrices.dim(-1)),
          "matrices of shape {} are not square", matrices);
  return known_dim(matrices.dim(-2), matrices.dim(-1));
}

void square_shape(ShapeContext& c) {
  const int64_t side = side_of(c.input(0));
  c.set_output(systems_batch(c.input(0)).concat({side, side}));
}

void determinant_shape(ShapeContext& c) {
  side_of(c.input(0));
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, systems_batch(c.input(0)));
}

void system_shape(ShapeContext& c) {
  const int64_t side = side_of(c.input(0));
  const Shape batch = merge_shapes(systems_batch(c.input(0)), systems_batch(c.input(1)));
  require(dims_compatible(side, c.input(1).dim(-2)),
          "matrices of shape {} do not fit right-hand sides of shape {}", c.input(0), c.input(1));
  c.set_output(batch.concat({known_dim(side, c.input(1).dim(-2)), c.input(1).dim(-1)}));
}

void cholesky_kernel(KernelContext& c) {
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* lower = io.output();
    for_each_matrix(c, io, [&](int64_t i, const MatrixView<T>& a) {
      require(kernels::cholesky(a, lower + i * a.rows * a.rows),
              "the matrix is not positive definite");
    });
  });
}

void lu_shape(ShapeContext& c) {
  square_shape(c);
  c.set_output(1, systems_batch(c.input(0)).concat({side_of(c.input(0))}));
}

void lu_kernel(KernelContext& c) {
  Tensor orders(int64, c.output_shape(1));
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* factors = io.output();
    for_each_matrix(c, io, [&](int64_t i, const MatrixView<T>& a) {
      require(kernels::lu(a, factors + i * a.rows * a.rows, orders.data<int64_t>() + i * a.rows),
              "the matrix is not invertible");
    });
  });
  c.set_output(1, orders.cast(c.output_dtype(1)));
}

/// Serves the inverse too, as the solution for the identity.
void solve_kernel(KernelContext& c) {
  const int64_t columns = c.output_shape().dim(-1);
  const bool is_adjoint = c.attr<bool>("adjoint");
  const Attr* lower = c.attrs().find("lower");
  const bool is_lower = lower != nullptr && lower->as<bool>() != is_adjoint;
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    const T* rights = c.num_inputs() > 1 ? io.input(1) : nullptr;
    T* solutions = io.output();
    for_each_matrix(c, io, [&](int64_t i, const MatrixView<T>& stored) {
      const MatrixView<T> a = is_adjoint ? stored.transposed() : stored;
      const int64_t at = i * a.rows * columns;
      const T* right = rights == nullptr ? nullptr : rights + at;
      const auto x = kernels::Matrix<T>::dense(solutions + at, a.rows, columns);
      require(lower == nullptr ? kernels::solve(a, right, x)
                               : kernels::solve_triangular(a, is_lower, right, x),
              "the matrix is not invertible");
    });
  });
}

void determinant_kernel(KernelContext& c) {
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* results = io.output();
    T* logarithms = c.num_outputs() > 1 ? io.output(1) : nullptr;
    for_each_matrix(c, io, [&](int64_t i, const MatrixView<T>& a) {
      const auto [factor, exponent] =
          a.rows == 0 ? kernels::Determinant{} : kernels::determinant(a);
      if (logarithms == nullptr && exponent == 0) {
        results[i] = static_cast<T>(factor);
        return;
      }
      const double sign = factor == 0 ? 0 : std::copysign(1.0, factor);
      const double logarithm = exponent + std::log(std::abs(factor));
      results[i] = static_cast<T>(logarithms == nullptr ? sign * std::exp(logarithm) : sign);
      if (logarithms != nullptr) logarithms[i] = static_cast<T>(logarithm);
    });
  });
}

void eigen_shape(ShapeContext& c) {
  const int64_t side = side_of(c.input(0));
  c.set_output(0, systems_batch(c.input(0)).concat({side}));
  c.set_output(
      1, c.attr<bool>("compute_v") ? systems_batch(c.input(0)).concat({side, side}) : Shape{0});
}

void eigen_kernel(KernelContext& c) {
  const bool has_vectors = c.attr<bool>("compute_v");
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* values = io.output(0);
    T* vectors = io.output(1);
    for_each_matrix(c, io, [&](int64_t i, const MatrixView<T>& a) {
      require(kernels::eigendecompose(a, values + i * a.rows,
                                      has_vectors ? vectors + i * a.rows * a.rows : nullptr),
              "the eigenvalues did not converge; is the matrix finite?");
    });
  });
}

void svd_shape(ShapeContext& c) {
  const Shape batch = systems_batch(c.input(0));
  const int64_t count = std::min(c.input(0).dim(-2), c.input(0).dim(-1));
  c.set_output(0, batch.concat({count}));
  for (const int i : {1, 2}) {
    const int64_t side = c.input(0).dim(i - 3);
    const Shape vectors = batch.concat({side, c.attr<bool>("full_matrices") ? side : count});
    c.set_output(i, c.attr<bool>("compute_uv") ? vectors : Shape{0});
  }
}

void svd_kernel(KernelContext& c) {
  const Shape& input = c.input(0).shape();
  const bool has_vectors = c.attr<bool>("compute_uv");
  compute_in_floats(c, [&]<class T>(Operands<T>& io) {
    T* values = io.output(0);
    T* u = io.output(1);
    T* v = io.output(2);
    if (input.size() == 0) {
      set_identities(u, c.output_shape(1));
      return set_identities(v, c.output_shape(2));
    }
    kernels::svd<T>({systems_batch(input).size(), input.dim(-2), input.dim(-1),
                     c.attr<bool>("full_matrices"), io.input(0), values, has_vectors ? u : nullptr,
                     has_vectors ? v : nullptr});
  });
}

Output times_transposed(Output a, Output b) { return matmul(a, b, {.transpose_b = true}); }
Output transposed_times(Output a, Output b) { return matmul(a, b, {.transpose_a = true}); }
Output triangle(Output a, bool is_lower) {
  return call("MatrixBandPart", {a, is_lower ? -1 : 0, is_lower ? 0 : -1});
}
Output halve_diagonal(Output a) {
  return call("MatrixSetDiag", {a, 0.5 * call("MatrixDiagPart", {a})});
}
Output as_row(Output vectors) { return call("ExpandDims", {vectors, -2}); }
Output as_column(Output vectors) { return call("ExpandDims", {vectors, -1}); }

/// Murray, "Differentiation of the Cholesky decomposition", 2016.
void cholesky_gradient(GradientContext& g) {
  const auto divide_transposed = [&](Output x) {
    return call("MatrixTriangularSolve", {g.output(), x}, {{"adjoint", true}});
  };
  const Output middle = halve_diagonal(triangle(transposed_times(g.output(), g.grad()), true));
  const Output whole = divide_transposed(matrix_transpose(divide_transposed(middle)));
  g.set(0, 0.5 * (whole + matrix_transpose(whole)));
}

void inverse_gradient(GradientContext& g) {
  const Output grad = -transposed_times(g.output(), times_transposed(g.grad(), g.output()));
  g.set(0, g.attr<bool>("adjoint") ? matrix_transpose(grad) : grad);
}

void determinant_gradient(GradientContext& g) {
  const Output factor = g.op().num_outputs() == 1 ? g.grad() * g.output() : g.grad(1);
  g.set(0, as_column(as_column(factor)) * call("MatrixInverse", {g.input(0)}, {{"adjoint", true}}));
}

void solve_gradient(GradientContext& g) {
  const bool is_adjoint = g.attr<bool>("adjoint");
  Attrs attrs = g.op().attrs();
  attrs.set("adjoint", !is_adjoint);
  const Output right = call(g.op().type(), {g.input(0), g.grad()}, attrs);
  g.set(1, right);
  if (!g.needs(0)) return;
  const Output whole =
      is_adjoint ? -times_transposed(g.output(), right) : -times_transposed(right, g.output());
  g.set(0, attrs.find("lower") == nullptr ? whole : triangle(whole, g.attr<bool>("lower")));
}

/// 1 / (values[j] - values[i]) at [i, j], and zero on the diagonal.
Output inverse_gaps(Output values) {
  const Output gaps =
      call("MatrixSetDiag", {as_row(values) - as_column(values), ones_like(values)});
  return call("MatrixSetDiag", {1.0 / gaps, zeros_like(values)});
}

/// All of it goes to the lower triangle, which alone is read.
void eigen_gradient(GradientContext& g) {
  const Output vectors = g.attr<bool>("compute_v")
                             ? g.output(1)
                             : create_op("SelfAdjointEigV2", {g.input(0)}).output(1);
  Output middle = call("MatrixDiag", {g.grad(0)});
  if (g.raw_grad(1))
    middle = middle + inverse_gaps(g.output(0)) * transposed_times(vectors, g.grad(1));
  const Output whole = matmul(vectors, times_transposed(middle, vectors));
  g.set(0, halve_diagonal(triangle(whole + matrix_transpose(whole), true)));
}

/// What the gradient of the vectors `own` adds to that of `own * diag(values) * other^T`. Townsend,
/// "Differentiating the singular value decomposition", 2016.
Output singular_vector_term(Output own, Output grad, Output values, Output other) {
  const Output overlap = transposed_times(own, grad);
  const Output turn = inverse_gaps(values * values) * (overlap - matrix_transpose(overlap));
  const Output outside = (grad - matmul(own, overlap)) / as_row(values);
  return times_transposed(matmul(own, turn) * as_row(values) + outside, other);
}

void svd_gradient(GradientContext& g) {
  const bool is_thin = g.attr<bool>("compute_uv") && !g.attr<bool>("full_matrices");
  const Shape input = g.input(0).shape();
  const bool is_square = input.dim(-1) != kUnknown && input.dim(-1) == input.dim(-2);
  if (!is_thin && !is_square && (g.raw_grad(1) || g.raw_grad(2))) {
    fail(
        Code::kNotSupported,
        "the vectors of a matrix that is not square have a gradient only with full_matrices=False");
  }
  const Operation thin = is_thin ? g.op() : create_op("Svd", {g.input(0)});
  const Output values = thin.output(0);
  const Output u = thin.output(1);
  const Output v = thin.output(2);
  Output sum = times_transposed(u * as_row(g.grad(0)), v);
  if (g.raw_grad(1)) sum = sum + singular_vector_term(u, g.grad(1), values, v);
  if (g.raw_grad(2)) sum = sum + matrix_transpose(singular_vector_term(v, g.grad(2), values, u));
  g.set(0, sum);
}

void cross_shape(ShapeContext& c) {
  const Shape shape = merge_shapes(c.input(0), c.input(1));
  require(shape.rank() != 0 && dims_compatible(shape.dim(-1), 3),
          "the last axis of shape {} must have the size 3", shape);
  c.set_output(shape);
}

void cross_kernel(KernelContext& c) {
  const auto multiply = [&]<class T>(Operands<T>& operands) {
    const T* a = operands.input(0);
    const T* b = operands.input(1);
    T* out = operands.output();
    for (int64_t i = 0, size = c.output_shape().size(); i < size; ++i) {
      const int64_t j = i - i % 3 + (i + 1) % 3;
      const int64_t k = i - i % 3 + (i + 2) % 3;
      out[i] = a[j] * b[k] - a[k] * b[j];
    }
  };
  if (is_integer(c.output_dtype())) return Operands<std::uint64_t>::run(c, multiply);
  compute_in_floats(c, multiply);
}

}  // namespace

void register_solving_ops(Registry& ops) {
  const auto add = [&](std::string_view signature, ShapeRule rule, Kernel kernel,
                       GradientFunction gradient) {
    ops.add(signature).shape(rule).kernel(kernel).gradient(gradient);
  };
  add("Cholesky(input: T; T: floating) -> output: T", square_shape, cholesky_kernel,
      cholesky_gradient);
  ops.add("Lu(input: T; T: floating, output_idx_type: index = int32) -> lu: T, p: output_idx_type")
      .shape(lu_shape)
      .kernel(lu_kernel);
  add("MatrixInverse(input: T; adjoint: bool = false, T: floating) -> output: T", square_shape,
      solve_kernel, inverse_gradient);
  add("MatrixDeterminant(input: T; T: floating) -> output: T", determinant_shape,
      determinant_kernel, determinant_gradient);
  add("LogMatrixDeterminant(input: T; T: floating) -> sign: T, log_abs_determinant: T",
      determinant_shape, determinant_kernel, determinant_gradient);
  add("MatrixSolve(matrix: T, rhs: T; adjoint: bool = false, T: floating) -> output: T",
      system_shape, solve_kernel, solve_gradient);
  add("MatrixTriangularSolve(matrix: T, rhs: T; lower: bool = true, adjoint: bool = false,"
      " T: floating) -> output: T",
      system_shape, solve_kernel, solve_gradient);
  add("SelfAdjointEigV2(input: T; compute_v: bool = true, T: floating) -> e: T, v: T", eigen_shape,
      eigen_kernel, eigen_gradient);
  add("Svd(input: T; compute_uv: bool = true, full_matrices: bool = false, T: floating)"
      " -> s: T, u: T, v: T",
      svd_shape, svd_kernel, svd_gradient);
  add("Cross(a: T, b: T; T: real) -> product: T", cross_shape, cross_kernel,
      [](GradientContext& g) {
        g.set(0, call("Cross", {g.input(1), g.grad()}));
        g.set(1, call("Cross", {g.grad(), g.input(0)}));
      });
}

}  // namespace suiro
