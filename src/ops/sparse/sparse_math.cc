// Arithmetic on sparse tensors, and on chosen rows of dense ones.
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "ops/array/array_op.h"
#include "ops/sparse/sparse_entries.h"
#include "ops/widening.h"

namespace suiro {
namespace {

using std::int64_t;
using Integers = std::vector<int64_t>;

/// Calls `body`, a template over Operands<T>, in a type that holds the elements of `dtype`.
/// Integers are unsigned there, so that they wrap.
template <class Body>
void compute_in(KernelContext& c, DType dtype, const Body& body) {
  if (is_integer(dtype)) return Operands<std::uint64_t>::run(c, body);
  if (dtype == float64) return Operands<double>::run(c, body);
  Operands<float>::run(c, body);
}

template <class T>
T* zeroed_output(KernelContext& c, Operands<T>& operands) {
  T* out = operands.output();
  std::fill_n(out, c.output_shape().size(), T{0});
  return out;
}

/// `to += factor * from`, in blocks that the compiler makes vectors of.
template <class T>
void add_scaled(T factor, const T* __restrict from, T* __restrict to, int64_t count) {
  constexpr int kBlock = 8;
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    for (int j = 0; j < kBlock; ++j) to[i + j] += factor * from[i + j];
  }
  for (; i < count; ++i) to[i] += factor * from[i];
}

void matmul_shape(ShapeContext& c) {
  const int64_t rank = sparse_sizes(c).rank;
  require(dims_compatible(rank, 2), "the sparse factor has rank {}, but must be a matrix", rank);
  const Shape a = with_rank(c.as_shape(2), 2, "the sparse factor");
  const Shape b = with_rank(c.input(3), 2, "the dense factor");
  const int a_row = c.attr<bool>("adjoint_a") ? 1 : 0;
  const int b_row = c.attr<bool>("adjoint_b") ? 1 : 0;
  require(dims_compatible(a[1 - a_row], b[b_row]),
          "cannot multiply {} by {}; the inner sizes must be equal", a, b);
  c.set_output({a[a_row], b[1 - b_row]});
}

void matmul_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  const int row_axis = c.attr<bool>("adjoint_a") ? 1 : 0;
  const int64_t rows = c.output_shape()[0];
  const int64_t width = c.output_shape()[1];
  Tensor dense = c.input(3);
  if (c.attr<bool>("adjoint_b")) {
    const int64_t inner = dense.dim(1);
    dense = Tensor(dense.dtype(), {inner, width});
    copy_strided(StridedCopy().wrap(width, inner, 1).wrap(inner, 1, width), c.input(3), dense);
  }
  compute_in(c, c.output_dtype(), [&]<class T>(Operands<T>& operands) {
    const T* values = operands.input(1);
    const Tensor factor = dense.cast(dtype_of<T>());
    T* out = zeroed_output(c, operands);
    const T* const factor_rows = factor.data<T>();
    if (width == 1) {
      for (int64_t i = 0, count = entries.size(); i < count; ++i) {
        out[entries[i][row_axis]] += values[i] * factor_rows[entries[i][1 - row_axis]];
      }
      return;
    }
    const double work = 0.25 * static_cast<double>(entries.size()) * static_cast<double>(width);
    // Every thread scans all entries, and so adds to its own rows in the given order.
    parallel_for(rows, work / static_cast<double>(rows), [&](int64_t first, int64_t last) {
      for (int64_t i = 0; i < entries.size(); ++i) {
        const int64_t row = entries[i][row_axis];
        if (row < first || row >= last) continue;
        const T* from = factor_rows + entries[i][1 - row_axis] * width;
        add_scaled(values[i], from, out + row * width, width);
      }
    });
  });
}

void matmul_gradient(GradientContext& g) {
  const bool adjoint_a = g.attr<bool>("adjoint_a");
  const bool adjoint_b = g.attr<bool>("adjoint_b");
  if (g.needs(3)) {
    const Output product =
        call("SparseTensorDenseMatMul", {g.input(0), g.input(1), g.input(2), g.grad()},
             {{"adjoint_a", !adjoint_a}});
    set_shaped(g, 3, adjoint_b ? transpose(product) : product);
  }
  if (!g.needs(1)) return;
  const Output rows = gather(g.input(0), adjoint_a ? 1 : 0, 1);
  const Output columns = gather(g.input(0), adjoint_a ? 0 : 1, 1);
  const Output dense = adjoint_b ? transpose(g.input(3)) : g.input(3);
  g.set(1, reduce_sum(gather(g.grad(), rows) * gather(dense, columns), 1));
}

/// What a segment's sum is divided by.
enum class Divisor : std::uint8_t { kOne, kCount, kRootOfCount };

void segment_shape(ShapeContext& c) {
  const Shape& data = c.input(0);
  require_min_rank(data, 1, "the data");
  const Shape indices = with_rank(c.input(1), 1, "the indices");
  require(indices.is_compatible_with(c.input(2)),
          "indices of shape {} have segment ids of shape {}", indices, c.input(2));
  const auto count = c.num_inputs() > 3 ? scalar_input(c, 3, "num_segments") : std::nullopt;
  require(count.value_or(0) >= 0, "num_segments is {}", count.value_or(0));
  if (data.has_rank()) c.set_output(with_dim(data, 0, count.value_or(kUnknown)));
}

template <class T>
void divide_row(Divisor divisor, int64_t count, T* row, int64_t width) {
  if (divisor == Divisor::kOne) return;
  const auto by = static_cast<T>(divisor == Divisor::kCount ? count : std::sqrt(count));
  kernels::span_kernel(kernels::Elementwise::kDiv, dtype_of<T>())
      .function(row, &by, row, width, kernels::Scalars::kY);
}

void segment_kernel(KernelContext& c) {
  const Tensor& data = c.input(0);
  const RowNumbers rows(c.input(1), data.dim(0));
  const Integers ids = to_integers(c.input(2));
  require(std::is_sorted(ids.begin(), ids.end()) && (ids.empty() || ids[0] >= 0),
          "the segment ids must be sorted and not negative");
  const int64_t needed = ids.empty() ? 0 : add_dims(ids.back(), 1);
  const int64_t count = c.num_inputs() > 3 ? integer_at(c.input(3)) : needed;
  require(needed <= count, "there is a segment id {}, but num_segments is {}", needed - 1, count);
  const int64_t width = size_from(data.shape(), 1);
  const Divisor divisor = *c.op().trait<Divisor>();
  compute_in(c, data.dtype(), [&]<class T>(Operands<T>& operands) {
    const T* from = operands.input(0);
    Tensor sums = Tensor::zeros(dtype_of<T>(), with_dim(data.shape(), 0, count));
    T* const out = sums.data<T>();
    const kernels::SpanFunction add =
        kernels::span_kernel(kernels::Elementwise::kAdd, sums.dtype()).function;
    const double rows_each = static_cast<double>(ids.size()) / static_cast<double>(needed + 1);
    parallel_for(needed, rows_each * (4 + 0.2 * static_cast<double>(width)),
                 [&](int64_t begin, int64_t end) {
                   int64_t first = std::lower_bound(ids.begin(), ids.end(), begin) - ids.begin();
                   for (int64_t i = first; i < std::ssize(ids) && ids[i] < end; ++i) {
                     T* row = out + ids[i] * width;
                     add(row, from + rows.span()[i] * width, row, width,
                         kernels::Scalars::kNeither);
                     if (i + 1 < std::ssize(ids) && ids[i + 1] == ids[i]) continue;
                     divide_row(divisor, i + 1 - std::exchange(first, i + 1), row, width);
                   }
                 });
    c.set_output(0, sums.cast(data.dtype()));
  });
}

template <Divisor kDivisor>
void segment_gradient(GradientContext& g) {
  const Output ids = g.input(2);
  Output grad = g.grad();
  if (kDivisor != Divisor::kOne) {
    const Output ones = ones_like(ids, grad.dtype());
    Output by = call("UnsortedSegmentSum", {ones, ids, subscript(shape(grad), {0})});
    by = call("Maximum", {kDivisor == Divisor::kCount ? by : call("Sqrt", {by}), 1});
    const Output unit_axes = ones_like(part_of(shape(grad), 1));
    grad = grad / reshape(by, concat({shape(by), unit_axes}, 0));
  }
  const Output rows = subscript(shape(g.input(0)), {0});
  set_shaped(g, 0, call("UnsortedSegmentSum", {gather(grad, ids), g.input(1), rows}));
}

void add_shape(ShapeContext& c) {
  with_rank(c.input(6), 0, "thresh");
  set_sparse_shapes(c, merge_shapes({sparse_sizes(c, 0).rank}, {sparse_sizes(c, 3).rank})[0]);
}

void add_kernel(KernelContext& c) {
  const Entries a(c.input(0), c.input(2));
  const Entries b(c.input(3), c.input(5));
  require(a.shape() == b.shape(), "cannot add shapes {} and {}", a.shape(), b.shape());
  const auto threshold = c.input(6).cast(float64).item<double>();
  compute_in(c, c.output_dtype(1), [&]<class T>(Operands<T>& operands) {
    using Signed = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
    const T* x = operands.input(1);
    const T* y = operands.input(4);
    const int rank = a.shape().rank();
    Tensor indices(int64, {a.size() + b.size(), rank});
    Tensor sums(dtype_of<T>(), {a.size() + b.size()});
    auto* index = indices.data<int64_t>();
    T* const first_sum = sums.data<T>();
    T* sum = first_sum;
    const auto [a_ranks, b_ranks] = a.ranks_beside(b);
    const auto a_rank = integers_of(a_ranks);
    const auto b_rank = integers_of(b_ranks);

    for (int64_t i = 0, j = 0; i < a.size() || j < b.size();) {
      const int order = j == b.size()   ? -1
                        : i == a.size() ? 1
                                        : static_cast<int>(a_rank[i] > b_rank[j]) -
                                              static_cast<int>(a_rank[i] < b_rank[j]);
      *sum = order == 0 ? x[i] + y[j] : *(order < 0 ? x + i : y + j);
      if (order != 0 || !(std::abs(static_cast<double>(static_cast<Signed>(*sum))) < threshold)) {
        for (const int64_t coordinate : order <= 0 ? a[i] : b[j]) *index++ = coordinate;
        ++sum;
      }
      i += static_cast<int64_t>(order <= 0);
      j += static_cast<int64_t>(order >= 0);
    }
    c.set_output(0, indices.view(0, {sum - first_sum, rank}));
    c.set_output(1, sums.view(0, {sum - first_sum}).cast(c.output_dtype(1)));
  });
  c.set_output(2, c.input(2));
}

void add_gradient(GradientContext& g) {
  const Operation parts =
      create_op("SparseAddGrad", {g.grad(1), g.input(0), g.input(3), g.output(0)});
  g.set(1, parts.output(0));
  g.set(4, parts.output(1));
}

void add_grad_shape(ShapeContext& c) {
  const Shape sum = with_rank(c.input(3), 2, "sum_indices");
  merge_shapes(c.input(0), {sum[0]});
  for (const int i : {0, 1}) c.set_output(i, {merge_shapes(c.input(i + 1), {kUnknown, sum[1]})[0]});
}

void add_grad_kernel(KernelContext& c) {
  const Shape unbounded(Integers(c.input(3).dim(1), std::numeric_limits<int64_t>::max()));
  const Entries sum(c.input(3), unbounded);
  for (const int side : {0, 1}) {
    const Entries part(c.input(side + 1), unbounded);
    // What the part lacks goes to a spare last element, since a branch would be mispredicted.
    Tensor out = Tensor::zeros(c.output_dtype(side), {part.size() + 1});

    const auto [part_ranks, sum_ranks] = part.ranks_beside(sum);
    const auto own = integers_of(part_ranks);
    const auto summed = integers_of(sum_ranks);
    const IntegerArray places(sum.size());
    std::fill(places.begin(), places.end(), -1);
    for (int64_t i = 0, j = 0; i < std::ssize(own) && j < std::ssize(summed);) {
      const int64_t a = own[i];
      const int64_t b = summed[j];
      places[j] = i + ((std::ssize(own) - i) & -static_cast<int64_t>(a != b));
      i += static_cast<int64_t>(a <= b);
      j += static_cast<int64_t>(a >= b);
    }
    scatter_rows(c.input(0), places.span(), 1, out);
    c.set_output(side, out.view(0, {part.size()}));
  }
}

void dense_add_shape(ShapeContext& c) {
  sparse_sizes(c);
  c.set_output(merge_shapes(c.as_shape(2), c.input(3)));
}

void dense_add_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  compute_in(c, c.output_dtype(), [&]<class T>(Operands<T>& operands) {
    const T* value = operands.input(1);
    Tensor sum =
        c.output_dtype() == dtype_of<T>() ? c.input(3).clone() : c.input(3).cast(dtype_of<T>());
    T* out = sum.data<T>();
    const Tensor offsets = entries.offsets_in(entries.shape());
    for (const int64_t offset : integers_of(offsets)) out[offset] += *value++;
    c.set_output(0, sum.cast(c.output_dtype()));
  });
}

void dense_add_gradient(GradientContext& g) {
  if (g.needs(1)) g.set(1, gather_nd(g.grad(), g.input(0)));
  g.set(3, g.grad());
}

void values_shape(ShapeContext& c) { c.set_output({sparse_sizes(c).entries}); }

/// Applies the elementwise op that its trait names to each value and the dense element there.
void elementwise_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  const Tensor& dense = c.input(3);
  require(broadcast_shapes(entries.shape(), dense.shape()) == entries.shape(),
          "cannot broadcast {} to the sparse tensor's shape {}", dense.shape(), entries.shape());
  Tensor picked(dense.dtype(), {entries.size()});
  const Tensor offsets = entries.offsets_in(dense.shape());
  gather_rows(dense.reshaped({dense.size()}), 0, integers_of(offsets), picked);
  const OpDef& op = registry().at(*c.op().trait<const char*>());
  const ValueInfo info{.dtype = dense.dtype(), .shape = picked.shape()};
  Tensor result;
  const Tensor* inputs[] = {&c.input(1), &picked};
  Tensor* outputs[] = {&result};
  const KernelContext::Call inner{&op, &c.attrs(), inputs, outputs, &info};
  KernelContext context(inner);
  op.kernel_function(context);
  c.set_output(0, result);
}

/// Gives the dense operand the sum of those `terms` whose entries it was broadcast to.
void set_dense_gradient(GradientContext& g, Output terms) {
  const Output dims = shape(g.input(3), int64);
  const Output missing = part_of(ones_like(g.input(2)), size(dims));
  const Output padded = concat({missing, dims}, 0);
  const Output sums = call("ScatterNd", {g.input(0) % padded, terms, padded});
  set_shaped(g, 3, reshape(sums, dims));
}

Output applied_to_grad(GradientContext& g) {
  return call(g.op().type(), {g.input(0), g.grad(), g.input(2), g.input(3)});
}

void multiply_gradient(GradientContext& g) {
  if (g.needs(1)) g.set(1, applied_to_grad(g));
  if (g.needs(3)) set_dense_gradient(g, g.grad() * g.input(1));
}

void divide_gradient(GradientContext& g) {
  const Output quotient = applied_to_grad(g);
  g.set(1, quotient);
  if (g.needs(3)) set_dense_gradient(g, -quotient * g.output());
}

void shift_gradient(GradientContext& g) {
  g.set(1, g.grad());
  if (g.needs(3)) set_dense_gradient(g, g.grad());
}

/// `shape` with the size 1 along `axes`, or without them.
Shape reduced(const Shape& shape, const Integers& axes, bool keep_dims) {
  std::vector<bool> is_reduced(shape.rank());
  for (const int64_t axis : axes) is_reduced[normalize_axis(axis, shape.rank())] = true;
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!is_reduced[axis] || keep_dims) result.push_back(is_reduced[axis] ? 1 : shape[axis]);
  }
  return result;
}

void reduce_shape(ShapeContext& c) {
  sparse_sizes(c);
  const Shape dense = c.as_shape(2);
  const auto axes = c.integers(3);
  if (axes && dense.has_rank()) c.set_output(reduced(dense, *axes, c.attr<bool>("keep_dims")));
}

/// A result that no entry falls in is zero, even for the maximum.
template <bool kMaximum>
void reduce_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  const Shape kept = reduced(entries.shape(), to_integers(c.input(3)), true);
  compute_in(c, c.output_dtype(), [&]<class T>(Operands<T>& operands) {
    using Signed = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
    const T* values = operands.input(1);
    T* out = zeroed_output(c, operands);
    const Tensor offsets = entries.offsets_in(kept);
    const auto places = integers_of(offsets);
    if (kMaximum) {
      for (int64_t i = std::ssize(places) - 1; i >= 0; --i) out[places[i]] = values[i];
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      T& result = out[places[i]];
      result = kMaximum ? static_cast<T>(std::max<Signed>(result, values[i])) : result + values[i];
    }
  });
}

/// The element of `reduction`, which kept its axes, that each entry fell in.
Output at_entries(Output reduction, Output indices) {
  return gather_nd(reduction, indices % shape(reduction, int64));
}

void sum_gradient(GradientContext& g) {
  const Output kept = call("SparseReduceSum", {g.input(0), g.input(1), g.input(2), g.input(3)},
                           {{"keep_dims", true}});
  set_shaped(g, 1, at_entries(reshape(g.grad(), shape(kept)), g.input(0)));
}

/// As in TensorFlow, the results come in row-major order, whatever the order of the entries.
void softmax_kernel(KernelContext& c) {
  const Entries entries(c.input(0), c.input(2));
  require_min_rank(entries.shape(), 2, "the sparse tensor");
  const Integers order = entries.order();
  Operands<double>::run(c, [&](Operands<double>& operands) {
    const double* values = operands.input(1);
    double* out = operands.output();
    Integers starts;
    for (int64_t i = 0; i < entries.size(); ++i) {
      bool is_first = i == 0;
      for (int axis = 0; i > 0 && axis + 1 < entries.shape().rank(); ++axis) {
        is_first |= entries[order[i]][axis] != entries[order[i - 1]][axis];
      }
      if (is_first) starts.push_back(i);
      out[i] = values[order[i]];
    }
    starts.push_back(entries.size());
    const kernels::SpanFunction exp =
        kernels::span_kernel(kernels::Elementwise::kExp, float64).function;
    const double nanos =
        4.0 * static_cast<double>(entries.size()) / static_cast<double>(starts.size());
    parallel_for(std::ssize(starts) - 1, nanos, [&](int64_t begin, int64_t end) {
      for (; begin < end; ++begin) {
        const std::span row(out + starts[begin], out + starts[begin + 1]);
        double greatest = row[0];
        for (const double x : row) greatest = std::max(greatest, x);
        for (double& x : row) x -= greatest;
        exp(row.data(), row.data(), row.data(), std::ssize(row), kernels::Scalars::kNeither);
        const double sum = std::accumulate(row.begin(), row.end(), 0.0);
        for (double& x : row) x /= sum;
      }
    });
  });
}

void softmax_gradient(GradientContext& g) {
  const Output sums = call("SparseReduceSum", {g.input(0), g.grad() * g.output(), g.input(2), {-1}},
                           {{"keep_dims", true}});
  set_shaped(g, 1, (g.grad() - at_entries(sums, g.input(0))) * g.output());
}

void bincount_shape(ShapeContext& c) {
  const auto bins = scalar_input(c, 1, "size");
  require(bins.value_or(0) >= 0, "there cannot be {} bins", bins.value_or(0));
  c.set_output({bins.value_or(kUnknown)});
}

void bincount_kernel(KernelContext& c) {
  const Tensor& numbers = c.input(0);
  const bool is_weighted = c.input(2).size() > 0;
  require(!is_weighted || c.input(2).size() == numbers.size(),
          "the weights have shape {}, but the values {}", c.input(2).shape(), numbers.shape());
  compute_in(c, c.output_dtype(), [&]<class T>(Operands<T>& operands) {
    const T* weights = operands.input(2);
    T* out = zeroed_output(c, operands);
    const auto* bins = numbers.data<std::int32_t>();
    for (int64_t i = 0, count = numbers.size(), limit = c.output_shape()[0]; i < count; ++i) {
      if (bins[i] < 0) fail("cannot count the negative value {}", bins[i]);
      if (bins[i] < limit) out[bins[i]] += is_weighted ? weights[i] : T{1};
    }
  });
}

template <Divisor kDivisor>
void register_segment_op(Registry& ops, const std::string& type) {
  for (const bool is_counted : {false, true}) {
    ops.add(is_counted ? type + "WithNumSegments" : type,
            fmt::format("(data: T, indices: Tidx, segment_ids: Tsegmentids{}; T: {},"
                        " Tidx: index = int32, Tsegmentids: index = int32{},"
                        " sparse_gradient: bool = false) -> output: T",
                        is_counted ? ", num_segments: Tnumsegments" : "",
                        kDivisor == Divisor::kOne ? "real" : "floating",
                        is_counted ? ", Tnumsegments: index = int32" : ""))
        .with_trait(kDivisor)
        .shape(segment_shape)
        .kernel(segment_kernel)
        .gradient(segment_gradient<kDivisor>);
  }
}

}  // namespace

void register_sparse_math_ops(Registry& ops) {
  ops.add(
         "SparseTensorDenseMatMul(a_indices: Tindices, a_values: T, a_shape: int64, b: T; T: real,"
         " Tindices: index = int64, adjoint_a: bool = false, adjoint_b: bool = false)"
         " -> product: T")
      .shape(matmul_shape)
      .kernel(matmul_kernel)
      .gradient(matmul_gradient);
  register_segment_op<Divisor::kOne>(ops, "SparseSegmentSum");
  register_segment_op<Divisor::kCount>(ops, "SparseSegmentMean");
  register_segment_op<Divisor::kRootOfCount>(ops, "SparseSegmentSqrtN");
  ops.add(
         "SparseAdd(a_indices: int64, a_values: T, a_shape: int64, b_indices: int64, b_values: T,"
         " b_shape: int64, thresh: Treal; T: real, Treal: real)"
         " -> sum_indices: int64, sum_values: T, sum_shape: int64")
      .shape(add_shape)
      .kernel(add_kernel)
      .gradient(add_gradient);
  ops.add(
         "SparseAddGrad(backprop_val_grad: T, a_indices: int64, b_indices: int64,"
         " sum_indices: int64; T: real) -> a_val_grad: T, b_val_grad: T")
      .shape(add_grad_shape)
      .kernel(add_grad_kernel);
  ops.add(
         "SparseTensorDenseAdd(a_indices: Tindices, a_values: T, a_shape: Tindices, b: T; T: real,"
         " Tindices: index) -> output: T")
      .shape(dense_add_shape)
      .kernel(dense_add_kernel)
      .gradient(dense_add_gradient);
  const auto add_elementwise = [&](const char* type, GradientFunction gradient) {
    ops.add(std::string("SparseDenseCwise") + type,
            "(sp_indices: int64, sp_values: T, sp_shape: int64, dense: T; T: number) -> output: T")
        .with_trait(type)
        .shape(values_shape)
        .kernel(elementwise_kernel)
        .gradient(gradient);
  };
  add_elementwise("Mul", multiply_gradient);
  add_elementwise("Div", divide_gradient);
  add_elementwise("Add", shift_gradient);
  const char* reduction =
      "(input_indices: int64, input_values: T, input_shape: int64, reduction_axes: int32;"
      " keep_dims: bool = false, T: real) -> output: T";
  ops.add("SparseReduceSum", reduction)
      .shape(reduce_shape)
      .kernel(reduce_kernel<false>)
      .gradient(sum_gradient);
  ops.add("SparseReduceMax", reduction).shape(reduce_shape).kernel(reduce_kernel<true>);
  ops.add(
         "SparseSoftmax(sp_indices: int64, sp_values: T, sp_shape: int64; T: floating)"
         " -> output: T")
      .shape(values_shape)
      .kernel(softmax_kernel)
      .gradient(softmax_gradient);
  ops.add("Bincount(arr: int32, size: int32, weights: T; T: index|float32|float64) -> bins: T")
      .shape(bincount_shape)
      .kernel(bincount_kernel)
      .no_gradient();
}

}  // namespace suiro
