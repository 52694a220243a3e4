// Matrix products, single and batched.
#include <algorithm>
#include <complex>

#include "core/parallel.h"
#include "kernels/broadcast.h"
#include "kernels/gemm.h"
#include "kernels/linalg/other_products.h"
#include "kernels/workspace.h"
#include "ops/epilogue.h"
#include "ops/math/accumulation.h"
#include "ops/math/narrowing.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "ops/prepared_weights.h"
#include "ops/widening.h"
#include "suiro/array.h"

namespace suiro {
namespace {

using std::int64_t;

/// MatMul's flags transpose; those of the batched ops conjugate as well.
struct Flags {
  explicit Flags(const Attrs& attrs) : conjugates(attrs.find("transpose_a") == nullptr) {
    a = attrs.get<bool>(conjugates ? "adj_x" : "transpose_a");
    b = attrs.get<bool>(conjugates ? "adj_y" : "transpose_b");
  }

  bool conjugates;
  bool a;
  bool b;
};

Shape product_shape(const Shape& a, const Shape& b, const Flags& flags) {
  if (!dims_compatible(a.dim(flags.a ? -2 : -1), b.dim(flags.b ? -1 : -2))) {
    fail("cannot multiply {}{} by {}{}; the inner sizes must be equal, as in [m,k] by [k,n]", a,
         flags.a ? " transposed" : "", b, flags.b ? " transposed" : "");
  }
  return {a.dim(flags.a ? -1 : -2), b.dim(flags.b ? -2 : -1)};
}

Shape matmul_result(const ShapeContext& c) {
  const Shape& a = c.input(0);
  const Shape& b = c.input(1);
  require((!a.has_rank() || a.rank() == 2) && (!b.has_rank() || b.rank() == 2),
          "cannot multiply {} by {}; both must be matrices, of rank 2", a, b);
  return product_shape(a, b, Flags(c.attrs()));
}

Shape batch_of(const Shape& shape) {
  return shape.has_rank() ? shape.slice(0, shape.rank() - 2) : shape;
}

template <bool kBroadcasts>
void batch_matmul_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 2, "x");
  require_min_rank(c.input(1), 2, "y");
  const Shape matrix = product_shape(c.input(0), c.input(1), Flags(c.attrs()));
  const Shape a = batch_of(c.input(0));
  const Shape b = batch_of(c.input(1));
  c.set_output((kBroadcasts ? broadcast_shapes(a, b) : merge_shapes(a, b)).concat(matrix));
}

/// For each matrix of a result of shape `result`, the matrix of `operand` that goes into it.
void broadcast_indices(const Shape& operand, const Shape& result, int64_t* indices) {
  indices[0] = 0;
  int64_t count = 1;
  int64_t stride = 1;
  for (int back = 3; back <= result.rank(); ++back) {
    const int64_t size = back <= operand.rank() ? operand.dim(-back) : 1;
    const int64_t step = size == 1 ? 0 : stride;
    const int64_t total = count * result.dim(-back);
    for (int64_t i = count; i < total; ++i) indices[i] = indices[i - count] + step;
    count = total;
    stride *= size;
  }
}

void multiply_operands(KernelContext& c, const kernels::GemmShape& s,
                       const kernels::GemmBatch& batch, bool conjugates) {
  if (is_floating(c.output_dtype())) {
    compute_in_floats(c, [&]<class T>(Operands<T>& io) {
      const T* b = io.input(1) + first_column_of(c.attrs()) * s.depth;
      if (const Tensor packed = PreparedWeights::packed(c, s, b)) {
        return kernels::gemm_packed(s, io.input(0), packed.data<T>(), io.output(),
                                    epilogue_of<T>(c));
      }
      kernels::gemm(s, io.input(0), b, io.output(), epilogue_of<T>(c), batch);
    });
    return;
  }
  dispatch<std::complex<float>, std::complex<double>, std::int32_t, int64_t>(
      c.output_dtype(), [&]<class T>() {
        const T* a = c.input(0).data<T>();
        const T* b = c.input(1).data<T>();
        if constexpr (std::is_integral_v<T>) {
          kernels::integer_gemm(s, a, b, c.allocate().data<T>(), batch);
        } else {
          kernels::complex_gemm(s, conjugates, a, b, c.allocate().data<T>(), batch);
        }
      });
}

kernels::GemmShape sizes_of(const KernelContext& c, const Flags& flags) {
  const Shape& result = c.output_shape();
  return {result.dim(-2), result.dim(-1), c.input(0).dim(flags.a ? -2 : -1), flags.a, flags.b};
}

bool can_skip_columns(const Attrs& attrs, const ValueInfo& right, const Shape& part) {
  const Flags flags(attrs);
  const kernels::GemmShape s = {part[0], right.shape[0], right.shape[1], flags.a, flags.b};
  return right.dtype == float32
             ? kernels::allows_narrowing<float>(s, part[1])
             : right.dtype == float64 && kernels::allows_narrowing<double>(s, part[1]);
}

void add_product_kernel(KernelContext& c) {
  add_product(c, sizes_of(c, Flags(c.attrs())), c.input(0), c.input(1));
}

void matmul_kernel(KernelContext& c) {
  const Flags flags(c.attrs());
  const Shape& a = c.input(0).shape();
  const Shape& b = c.input(1).shape();
  const Shape& result = c.output_shape();
  kernels::GemmShape s = sizes_of(c, flags);
  if (result.rank() == 2) return multiply_operands(c, s, {}, flags.conjugates);

  kernels::GemmBatch batch = {result.size() / (s.rows * s.columns)};
  const int64_t a_count = batch_of(a).size();
  const int64_t b_count = batch_of(b).size();
  if (b_count == 1 && !flags.a) {
    // A stack of matrices times one matrix is one tall product.
    s.rows *= std::exchange(batch.count, 1);
    return multiply_operands(c, s, batch, flags.conjugates);
  }
  const bool broadcasts = a_count != batch.count || b_count != batch.count;
  kernels::Workspace<int64_t> indices(broadcasts ? 2 * batch.count : 0);
  if (broadcasts) {
    broadcast_indices(a, result, indices.data());
    broadcast_indices(b, result, indices.data() + batch.count);
    batch.a_indices = indices.data();
    batch.b_indices = indices.data() + batch.count;
  }
  multiply_operands(c, s, batch, flags.conjugates);
}

/// Whether no axis of `operand`'s batch can have been stretched to meet `other`'s.
bool is_never_broadcast(const Shape& operand, const Shape& other) {
  if (!operand.has_rank() || !other.has_rank() || operand.rank() < other.rank()) return false;
  for (int back = 3; back <= other.rank(); ++back) {
    if (other.dim(-back) != 1 && operand.dim(-back) <= 1) return false;
  }
  return true;
}

/// Sums `grad` over the batch axes along which input `i` was broadcast.
Output undo_broadcast(GradientContext& g, int i, Output grad) {
  const Output operand = g.input(i);
  if (g.op().type() != "BatchMatMulV2" ||
      is_never_broadcast(operand.shape(), g.input(1 - i).shape())) {
    return grad;
  }
  return unbroadcast(grad, operand, grad);
}

void matmul_gradient(GradientContext& g) {
  const Flags flags(g.op().attrs());
  const auto product = [&](Output x, bool flip_x, Output y, bool flip_y) {
    return call(g.op().type(), {x, y},
                {{flags.conjugates ? "adj_x" : "transpose_a", flip_x},
                 {flags.conjugates ? "adj_y" : "transpose_b", flip_y}});
  };
  const auto operand = [&](int i) {
    const Output x = g.input(i);
    return is_complex(x.dtype()) && !flags.conjugates ? call("Conj", {x}) : x;
  };
  const Output grad = g.grad();
  if (g.needs(0)) {
    const Output b = operand(1);
    g.set(0,
          undo_broadcast(
              g, 0, flags.a ? product(b, flags.b, grad, true) : product(grad, false, b, !flags.b)));
  }
  if (!g.needs(1)) return;
  const Output a = operand(0);
  const Shape& b = g.input(1).shape();
  if (a.shape().rank() > 2 && b.rank() == 2 && b.is_known() && b.size() > 0 && !flags.a) {
    // The sum over the batch is part of one tall product.
    const Output rows = reshape(a, Shape{kUnknown, b[flags.b ? 1 : 0]});
    const Output grads = reshape(grad, Shape{kUnknown, b[flags.b ? 0 : 1]});
    g.set(1, flags.b ? product(grads, true, rows, false) : product(rows, true, grads, false));
    return;
  }
  g.set(1,
        undo_broadcast(
            g, 1, flags.b ? product(grad, true, a, flags.a) : product(a, !flags.a, grad, false)));
}

}  // namespace

void register_matmul_ops(Registry& ops) {
  ops.add(
         "MatMul(a: T, b: T; transpose_a: bool = false, transpose_b: bool = false,"
         " T: floating|complex|int32|int64) -> product: T")
      .shape([](ShapeContext& c) { c.set_output(matmul_result(c)); })
      .kernel(matmul_kernel)
      .with_trait(TakesEpilogue{})
      .with_trait(Accumulates(
          "MatMulAdd", Accumulates::Result::kDense,
          [](ShapeContext& c) { set_sum_shape(c, matmul_result(c)); }, add_product_kernel))
      .with_trait(PreparesWeights{
          [](const Attrs& attrs) { return Flags(attrs).b ? 1 + first_column_of(attrs) : 0; }})
      .with_trait(SkipsColumns{can_skip_columns})
      .with_trait(stacking_of_products())
      .gradient(matmul_gradient);
  constexpr std::string_view kBatched =
      "(x: T, y: T; T: floating|complex|int32|int64, adj_x: bool = false, adj_y: bool = false)"
      " -> output: T";
  ops.add("BatchMatMul", kBatched)
      .shape(batch_matmul_shape<false>)
      .kernel(matmul_kernel)
      .gradient(matmul_gradient);
  ops.add("BatchMatMulV2", kBatched)
      .shape(batch_matmul_shape<true>)
      .kernel(matmul_kernel)
      .gradient(matmul_gradient);
}

}  // namespace suiro
