// Ops that pick or place slices by index.
#include <algorithm>

#include "kernels/reduce.h"
#include "ops/array/array_op.h"
#include "ops/math/segments.h"

namespace suiro {
namespace {

std::int64_t batch_dims_of(const Attrs& attrs, const Shape& indices) {
  const Attr* attr = attrs.find("batch_dims");
  const std::int64_t given = attr != nullptr ? attr->as<std::int64_t>() : 0;
  return given < 0 && indices.has_rank() ? given + indices.rank() : given;
}

void gather_shape(ShapeContext& c) {
  const Shape& params = c.input(0);
  const Shape& indices = c.input(1);
  const std::int64_t batch_dims = batch_dims_of(c.attrs(), indices);
  const std::optional<std::int64_t> axis = c.num_inputs() > 2 ? scalar_input(c, 2, "the axis") : 0;
  if (axis) return c.set_output(gathered_shape(params, indices, *axis, batch_dims));
  if (batch_dims != 0) return;
  const Shape some_result = gathered_shape(params, indices);
  if (some_result.has_rank()) c.set_output(Shape::unknown(some_result.rank()));
}

void gather_kernel(KernelContext& c) {
  const Tensor& params = c.input(0);
  const int axis = c.num_inputs() > 2 ? normalize_axis(integer_at(c.input(2)), params.rank()) : 0;
  const auto batch_dims = static_cast<int>(batch_dims_of(c.attrs(), c.input(1).shape()));
  const std::int64_t limit = params.shape()[axis];
  const RowNumbers numbers(c.input(1), limit);
  if (batch_dims == 0) return gather_rows(params, axis, numbers.span(), c.allocate());

  const std::int64_t blocks = size_between(params.shape(), 0, axis);
  const std::int64_t blocks_each_batch = size_between(params.shape(), batch_dims, axis);
  const std::int64_t count = size_from(c.input(1).shape(), batch_dims);
  const IntegerArray rows(blocks * count);
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t* own = numbers.span().data() + block / blocks_each_batch * count;
    for (std::int64_t i = 0; i < count; ++i) rows[block * count + i] = block * limit + own[i];
  }
  gather_rows(params.reshaped({blocks * limit, size_from(params.shape(), axis + 1)}), 0,
              rows.span(), c.allocate());
}

/// The gradient of a gather along any axis. With params seen as [batch, outer, axis, inner], it
/// sums slices of shape [outer, inner] into a row for each batch and position on the axis.
Output scatter_along_axis(GradientContext& g, std::int64_t batch_dims) {
  const Output dims = shape(g.input(0));
  const Output axis = cast(g.input(2), int32) % size(dims);
  const Output batch = reduce_prod(part_of(dims, 0, batch_dims));
  const Output outer = reduce_prod(part_of(dims, batch_dims, axis));
  const Output limit = subscript(dims, {axis});
  const Output inner = reduce_prod(part_of(dims, axis + 1));
  const Output count = reduce_prod(part_of(shape(g.input(1)), batch_dims));

  const Output starts = reshape(range(batch) * limit, {batch, 1});
  const Output rows = cast(reshape(g.input(1), {batch, count}), int32) + starts;
  const Output slices = transpose(reshape(g.grad(), {batch, outer, count, inner}), {0, 2, 1, 3});
  const Output sums = call("UnsortedSegmentSum", {slices, rows, batch * limit});
  return reshape(transpose(reshape(sums, {batch, limit, outer, inner}), {0, 2, 1, 3}), dims);
}

void gather_gradient(GradientContext& g) {
  if (!g.needs(0)) return;
  const Output indices = g.input(1);
  const std::int64_t batch_dims = batch_dims_of(g.op().attrs(), indices.shape());
  require(batch_dims >= 0, "a negative batch_dims needs indices of known rank");
  const std::optional<std::int64_t> axis = g.op().num_inputs() > 2 ? static_integer(g.input(2)) : 0;
  if (axis != 0 || batch_dims != 0) return set_shaped(g, 0, scatter_along_axis(g, batch_dims));

  const Output dims = shape(g.input(0));
  if (indices.shape().rank() == 1) return g.set(0, IndexedSlices{g.grad(), indices, dims});
  const Output count = reshape(size(indices), {1});
  const Output values = reshape(g.grad(), concat({count, part_of(dims, 1)}, 0));
  g.set(0, IndexedSlices{values, reshape(indices, count), dims});
}

/// The shape of the slices of `whole` at the coordinates in the last axis of `indices`.
Shape coordinate_slices_shape(const Shape& whole, const Shape& indices) {
  require_min_rank(indices, 1, "indices");
  const std::int64_t depth = indices.dim(-1);
  if (!whole.has_rank() || depth == kUnknown) return Shape::unknown();
  require(depth <= whole.rank(), "indices of shape {} have more coordinates than shape {} has axes",
          indices, whole);
  return indices.slice(0, indices.rank() - 1)
      .concat(whole.slice(static_cast<int>(depth), whole.rank()));
}

void gather_nd_kernel(KernelContext& c) {
  const Shape& whole = c.input(0).shape();
  const Tensor& indices = c.input(1);
  const auto depth = static_cast<int>(indices.dim(-1));
  const IntegerArray rows(size_between(indices.shape(), 0, indices.rank() - 1));
  flatten_coordinates(indices, whole, rows);
  gather_rows(c.input(0).reshaped({size_between(whole, 0, depth), size_from(whole, depth)}), 0,
              rows.span(), c.allocate());
}

void gather_nd_gradient(GradientContext& g) {
  if (!g.needs(0)) return;
  const Output indices = g.input(1);
  const Output dims = shape(g.input(0), indices.dtype());
  if (indices.shape().rank() == 2 && indices.shape()[1] == 1) {
    g.set(0, IndexedSlices{g.grad(), reshape(indices, {-1}), dims});
  } else {
    set_shaped(g, 0, call("ScatterNd", {indices, g.grad(), dims}));
  }
}

void scatter_nd_shape(ShapeContext& c) {
  with_rank(c.input(2), 1, "the shape");
  const Shape whole = c.as_shape(2);
  const Shape wanted = coordinate_slices_shape(whole, c.input(0));
  require(wanted.is_compatible_with(c.input(1)),
          "indices of shape {} into shape {} need updates of shape {}, not {}", c.input(0), whole,
          wanted, c.input(1));
  c.set_output(whole);
}

void scatter_nd_kernel(KernelContext& c) {
  const Tensor& indices = c.input(0);
  const IntegerArray rows(size_between(indices.shape(), 0, indices.rank() - 1));
  flatten_coordinates(indices, c.output_shape(), rows);
  const auto depth = static_cast<int>(indices.dim(-1));
  set_folded_rows(c, kernels::Elementwise::kAdd, c.input(1), rows.span(), c.output_shape(), depth);
}

void one_hot_shape(ShapeContext& c) {
  const Shape& indices = c.input(0);
  const std::optional<std::int64_t> depth = scalar_input(c, 1, "depth");
  require(depth.value_or(0) >= 0, "depth must not be negative, but is {}", depth.value_or(0));
  with_rank(c.input(2), 0, "on_value");
  with_rank(c.input(3), 0, "off_value");
  const std::int64_t given = c.attr<std::int64_t>("axis");
  require(given >= -1, "axis must be -1 or more, not {}", given);
  if (!indices.has_rank()) return;
  const int axis = normalize_axis(given, indices.rank() + 1);
  Shape result = indices.slice(0, axis);
  result.push_back(depth.value_or(kUnknown));
  c.set_output(result.concat(indices.slice(axis, indices.rank())));
}

void one_hot_kernel(KernelContext& c) {
  const Tensor indices = c.input(0).cast(int64);
  Tensor& out = c.allocate();
  const int axis = normalize_axis(c.attr<std::int64_t>("axis"), out.rank());
  const std::int64_t depth = out.shape()[axis];
  const std::int64_t inner = size_from(out.shape(), axis + 1);
  fill_with(c.input(3), out);
  if (out.size() == 0) return;
  const auto* index = indices.data<std::int64_t>();
  const IntegerArray places(indices.size());
  std::int64_t* place = places.begin();
  for (std::int64_t block = 0, size = out.size(); block < size; block += depth * inner) {
    for (std::int64_t i = 0; i < inner; ++i, ++index) {
      *place++ = *index < 0 || *index >= depth ? -1 : block + *index * inner + i;
    }
  }
  scatter_rows(c.input(2), places.span(), 1, out);
}

void stitch_shape(ShapeContext& c) {
  const int count = c.num_inputs() / 2;
  require(count > 0, "there is nothing to stitch");
  Shape row = Shape::unknown();
  std::int64_t rows = 0;
  for (int i = 0; i < count; ++i) {
    row = merge_shapes(row, row_shape(c.input(count + i), c.input(i)));
    const Tensor* indices = c.value(i);
    if (indices == nullptr) rows = kUnknown;
    if (rows == kUnknown || indices->size() == 0) continue;
    const auto* first = indices->data<std::int32_t>();
    std::int32_t least = 0;
    std::int32_t most = 0;
    kernels::reduce(kernels::Reduction::kMin, int32, first, {1, indices->size(), 1}, &least);
    kernels::reduce(kernels::Reduction::kMax, int32, first, {1, indices->size(), 1}, &most);
    require(least >= 0, "indices {} hold {}, but must not be negative", i, least);
    rows = std::max(rows, std::int64_t{most} + 1);
  }
  if (row.has_rank()) c.set_output(Shape{rows}.concat(row));
}

void stitch_kernel(KernelContext& c) {
  const int count = c.num_inputs() / 2;
  Tensor& out = c.allocate();
  const std::int64_t width = size_from(out.shape(), 1);
  fill_with_zeros(out);
  for (int i = 0; i < count; ++i) {
    const RowNumbers rows(c.input(i), out.dim(0));
    scatter_rows(c.input(count + i), rows.span(), width, out);
  }
}

void stitch_gradient(GradientContext& g) {
  const int count = g.op().num_inputs() / 2;
  const Output whole = g.grad();
  for (int i = 0; i < count; ++i) {
    if (g.needs(count + i)) set_shaped(g, count + i, gather(whole, g.input(i)));
  }
}

void partition_shape(ShapeContext& c) {
  require(c.num_outputs() > 0, "num_partitions must be positive");
  const Shape row = row_shape(c.input(0), c.input(1));
  if (!row.has_rank()) return;
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Shape{kUnknown}.concat(row));
}

void partition_kernel(KernelContext& c) {
  const RowNumbers parts(c.input(1), c.num_outputs(), "partitions");
  std::vector<std::vector<std::int64_t>> members(c.num_outputs());
  for (std::int64_t row = 0; row < c.input(1).size(); ++row) {
    members[parts.span()[row]].push_back(row);
  }
  const Shape row = row_shape(c.input(0).shape(), c.input(1).shape());
  const Tensor rows = c.input(0).reshaped({c.input(1).size(), row.size()});
  for (int i = 0; i < c.num_outputs(); ++i) {
    gather_rows(rows, 0, members[i], c.allocate(i, Shape{std::ssize(members[i])}.concat(row)));
  }
}

void partition_gradient(GradientContext& g) {
  const Output parts = g.input(1);
  const Output numbered = reshape(range(size(parts)), shape(parts));
  const Operation origins =
      create_op("DynamicPartition", {numbered, parts}, {{"num_partitions", g.op().num_outputs()}});
  const Output rows = call("DynamicStitch", {origins.outputs(), output_gradients(g)});
  set_shaped(g, 0, reshape(rows, shape(g.input(0))));
}

}  // namespace

void register_gathering_ops(Registry& ops) {
  ops.add(
         "GatherV2(params: Tparams, indices: Tindices, axis: Taxis; batch_dims: int = 0,"
         " Tparams: type, Tindices: index, Taxis: index) -> output: Tparams")
      .shape(gather_shape)
      .kernel(gather_kernel)
      .moves_data()
      .gradient(gather_gradient);
  ops.add(
         "Gather(params: Tparams, indices: Tindices; validate_indices: bool = true,"
         " Tparams: type, Tindices: index) -> output: Tparams")
      .shape(gather_shape)
      .kernel(gather_kernel)
      .moves_data()
      .gradient(gather_gradient);
  ops.add(
         "GatherNd(params: Tparams, indices: Tindices; Tparams: type, Tindices: index)"
         " -> output: Tparams")
      .shape([](ShapeContext& c) { c.set_output(coordinate_slices_shape(c.input(0), c.input(1))); })
      .kernel(gather_nd_kernel)
      .gradient(gather_nd_gradient);
  ops.add(
         "ScatterNd(indices: Tindices, updates: T, shape: Tindices; T: number|bool,"
         " Tindices: index) -> output: T")
      .shape(scatter_nd_shape)
      .kernel(scatter_nd_kernel)
      .gradient([](GradientContext& g) { set_shaped(g, 1, gather_nd(g.grad(), g.input(0))); })
      .exported("scatter_nd");
  ops.add(
         "OneHot(indices: TI, depth: int32, on_value: T, off_value: T; axis: int = -1, T: type,"
         " TI: uint8|index = int64) -> output: T")
      .shape(one_hot_shape)
      .kernel(one_hot_kernel)
      .no_gradient();
  ops.add("DynamicStitch(indices: N*int32, data: N*T; N: int, T: type) -> merged: T")
      .shape(stitch_shape)
      .kernel(stitch_kernel)
      .moves_data()
      .gradient(stitch_gradient)
      .exported("dynamic_stitch");
  ops.add("ParallelDynamicStitch(indices: N*int32, data: N*T; N: int, T: type) -> merged: T")
      .shape(stitch_shape)
      .kernel(stitch_kernel)
      .gradient(stitch_gradient);
  ops.add(
         "DynamicPartition(data: T, partitions: int32; num_partitions: int, T: type)"
         " -> outputs: num_partitions*T")
      .shape(partition_shape)
      .kernel(partition_kernel)
      .gradient(partition_gradient)
      .exported("dynamic_partition");
}

}  // namespace suiro
