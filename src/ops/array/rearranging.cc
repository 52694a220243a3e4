// Ops that repeat a tensor's elements or put them in another order.
#include <algorithm>

#include "ops/array/array_op.h"
#include "ops/math/unbroadcast.h"

namespace suiro {
namespace {

void tile_shape(ShapeContext& c) {
  const IntegerInput multiples(c, 1, "multiples");
  const int rank = rank_matching(c.input(0), multiples.size(), "multiples");
  if (rank < 0) return;
  Shape to;
  for (int axis = 0; axis < rank; ++axis) {
    if (multiples[axis].value_or(0) < 0) {
      fail("multiples must not be negative, but are {}", multiples.to_string());
    }
    const std::int64_t size = dim_or_unknown(c.input(0), axis);
    const std::int64_t times = multiples[axis].value_or(kUnknown);
    to.push_back(size == 0 || times == 0 ? 0 : multiply_dims(size, times));
  }
  c.set_output(std::move(to));
}

/// Repeats the input along each axis, counted from the last, until it has the output's shape.
void repeat_reads(const KernelContext& c, StridedRead::Visit visit) {
  const Shape& from = c.input(0).shape();
  const Shape& to = c.output_shape();
  StridedCopy copy;
  std::int64_t from_stride = 1;
  std::int64_t to_stride = 1;
  for (int back = 1; back <= to.rank(); ++back) {
    const std::int64_t size = back <= from.rank() ? from[from.rank() - back] : 1;
    const std::int64_t total = to[to.rank() - back];
    copy.wrap(size, from_stride, to_stride).wrap(total / size, 0, to_stride * size);
    from_stride *= size;
    to_stride *= total;
  }
  visit(0, copy);
}

void tile_gradient(GradientContext& g) {
  const Output multiples = g.input(1);
  const Output pairs = reshape(stack({multiples, shape(g.input(0), multiples.dtype())}, 1), {-1});
  set_shaped(g, 0, reduce_sum(reshape(g.grad(), pairs), range(0, size(pairs), 2)));
}

void broadcast_to_shape(ShapeContext& c) {
  const Shape& from = c.input(0);
  with_rank(c.input(1), 1, "the shape");
  Shape to = c.as_shape(1);
  if (!to.has_rank()) return;
  require(from.rank() <= to.rank(), "cannot broadcast {} to {}", from, to);
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] == 1) continue;
    std::int64_t& size = to[to.rank() - from.rank() + axis];
    require(dims_compatible(from[axis], size), "cannot broadcast {} to {}", from, to);
    size = known_dim(size, from[axis]);
  }
  c.set_output(std::move(to));
}

void broadcast_to_gradient(GradientContext& g) {
  set_shaped(g, 0, unbroadcast(g.grad(), g.input(0), g.output()));
}

void transpose_shape(ShapeContext& c) {
  const Shape& from = c.input(0);
  const IntegerInput perm(c, 1, "perm");
  const int rank = rank_matching(from, perm.size(), "perm");
  if (rank < 0) return;
  const IntegerArray uses(rank);
  std::fill(uses.begin(), uses.end(), 0);
  Shape to = Shape::unknown(rank);
  for (int i = 0; i < rank; ++i) {
    const std::optional<std::int64_t> axis = perm[i];
    if (!axis) continue;
    if (*axis < 0 || *axis >= rank || uses[*axis]++ > 0) {
      fail("perm is {}, but must have each number from 0 to {} once", perm.to_string(), rank - 1);
    }
    to[i] = dim_or_unknown(from, static_cast<int>(*axis));
  }
  c.set_output(std::move(to));
}

void transpose_reads(const KernelContext& c, StridedRead::Visit visit) {
  const Shape& from = c.input(0).shape();
  const IntegerInput perm(c.input(1));
  const IntegerArray strides(from.rank());
  std::int64_t stride = 1;
  for (int axis = from.rank() - 1; axis >= 0; stride *= from[axis--]) strides[axis] = stride;
  StridedCopy copy;
  stride = 1;
  for (int i = from.rank() - 1; i >= 0; stride *= c.output_shape()[i--]) {
    copy.wrap(c.output_shape()[i], strides[*perm[i]], stride);
  }
  visit(0, copy);
}

void transpose_gradient(GradientContext& g) {
  g.set(0, call("Transpose", {g.grad(), call("InvertPermutation", {g.input(1)})}));
}

void invert_permutation_kernel(KernelContext& c) {
  const std::int64_t count = c.input(0).size();
  const RowNumbers numbers(c.input(0), count, "x");
  Tensor& out = c.allocate();
  dispatch<std::int32_t, std::int64_t>(out.dtype(), [&]<class T>() {
    fill_with(Tensor::scalar(T{-1}), out);
    T* const inverse = out.data<T>();
    T next = 0;
    for (const std::int64_t number : numbers.span()) {
      if (inverse[number] >= 0) fail("{} comes twice in the permutation", number);
      inverse[number] = next++;
    }
  });
}

/// Sets `reversed[axis]` to 1 for each known entry of `axes`, and to 0 otherwise.
void mark_axes(const IntegerInput& axes, const IntegerArray& reversed) {
  std::fill(reversed.begin(), reversed.end(), 0);
  for (std::int64_t i = 0; i < axes.size(); ++i) {
    if (!axes[i]) continue;
    const int axis = normalize_axis(*axes[i], static_cast<int>(reversed.size()));
    require(reversed[axis]++ == 0, "axis {} is given twice", axis);
  }
}

void reverse_shape(ShapeContext& c) {
  const IntegerInput axes(c, 1, "axis");
  if (c.input(0).has_rank()) mark_axes(axes, IntegerArray(c.input(0).rank()));
  c.set_output(c.input(0));
}

void reverse_reads(const KernelContext& c, StridedRead::Visit visit) {
  const Shape& dims = c.output_shape();
  const IntegerArray reversed(dims.rank());
  mark_axes(c.input(1), reversed);
  StridedCopy copy;
  std::int64_t stride = 1;
  for (int axis = dims.rank() - 1; axis >= 0; stride *= dims[axis--]) {
    copy.wrap(dims[axis], reversed[axis] != 0 ? -stride : stride, stride);
    copy.shift(reversed[axis] * (dims[axis] - 1) * stride, 0);
  }
  visit(0, copy);
}

/// For an op that undoes itself, given the same second input.
void self_adjoint_gradient(GradientContext& g) {
  g.set(0, call(g.op().type(), {g.grad(), g.input(1)}, g.op().attrs()));
}

void reverse_sequence_shape(ShapeContext& c) {
  Shape dims = c.input(0);
  const std::int64_t lengths = with_rank(c.input(1), 1, "seq_lengths")[0];
  if (!dims.has_rank()) return;
  const int batch = normalize_axis(c.attr<std::int64_t>("batch_dim"), dims.rank());
  require(batch != normalize_axis(c.attr<std::int64_t>("seq_dim"), dims.rank()),
          "the batch and sequence axes are both {}", batch);
  require(dims_compatible(dims[batch], lengths), "there are {} lengths for axis {} of shape {}",
          lengths, batch, dims);
  dims[batch] = known_dim(dims[batch], lengths);
  c.set_output(std::move(dims));
}

void reverse_sequence_kernel(KernelContext& c) {
  const Tensor& from = c.input(0);
  const Shape& dims = from.shape();
  const int batch = normalize_axis(c.attr<std::int64_t>("batch_dim"), dims.rank());
  const int time = normalize_axis(c.attr<std::int64_t>("seq_dim"), dims.rank());
  const RowNumbers lengths(c.input(1), dims[time] + 1, "seq_lengths");

  // A row is all that lies inside both axes, and a block all that lies inside the outer one.
  const int outer = std::min(batch, time);
  const int inner = std::max(batch, time) + 1;
  const IntegerArray rows(size_between(dims, outer, inner));
  const std::int64_t batch_stride = size_between(dims, batch + 1, inner);
  const std::int64_t time_stride = size_between(dims, time + 1, inner);
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    const std::int64_t length = lengths.span()[row / batch_stride % dims[batch]];
    const std::int64_t step = row / time_stride % dims[time];
    rows[row] = step < length ? row + (length - 1 - 2 * step) * time_stride : row;
  }
  gather_rows(from.reshaped({size_between(dims, 0, outer), rows.size(), size_from(dims, inner)}), 1,
              rows.span(), c.allocate());
}

void roll_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 1, "the input");
  require(c.input(1).rank() <= 1 && c.input(1).is_compatible_with(c.input(2)),
          "shift and axis must be scalars or equally long vectors, but have shapes {} and {}",
          c.input(1), c.input(2));
  c.set_output(c.input(0));
}

void roll_kernel(KernelContext& c) {
  Tensor rolled = c.input(0);
  for (std::int64_t i = 0; i < c.input(1).size(); ++i) {
    const int axis = normalize_axis(integer_at(c.input(2), i), rolled.rank());
    const std::int64_t size = rolled.shape()[axis];
    const std::int64_t run = size_from(rolled.shape(), axis);
    const std::int64_t moved = (integer_at(c.input(1), i) % size + size) % size * (run / size);
    const std::int64_t runs = rolled.size() / run;
    Tensor next(rolled.dtype(), rolled.shape());
    copy_strided(StridedCopy(0, moved).wrap(run - moved, 1, 1).wrap(runs, run, run), rolled, next);
    copy_strided(StridedCopy(run - moved, 0).wrap(moved, 1, 1).wrap(runs, run, run), rolled, next);
    rolled = std::move(next);
  }
  c.set_output(0, std::move(rolled));
}

}  // namespace

void register_rearranging_ops(Registry& ops) {
  ops.add("Tile(input: T, multiples: Tmultiples; T: type, Tmultiples: index = int32) -> output: T")
      .shape(tile_shape)
      .with_trait(StridedRead{repeat_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(tile_gradient)
      .exported("tile");
  ops.add("BroadcastTo(input: T, shape: Tidx; T: type, Tidx: index = int32) -> output: T")
      .shape(broadcast_to_shape)
      .with_trait(StridedRead{repeat_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(broadcast_to_gradient)
      .exported("broadcast_to");
  ops.add("Transpose(x: T, perm: Tperm; T: type, Tperm: index = int32) -> y: T")
      .shape(transpose_shape)
      .with_trait(StridedRead{transpose_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(transpose_gradient);
  ops.add("InvertPermutation(x: T; T: index = int32) -> y: T")
      .shape([](ShapeContext& c) { c.set_output(with_rank(c.input(0), 1, "the permutation")); })
      .kernel(invert_permutation_kernel)
      .no_gradient()
      .exported("invert_permutation");
  ops.add("ReverseV2(tensor: T, axis: Tidx; Tidx: index = int32, T: type) -> output: T")
      .shape(reverse_shape)
      .with_trait(StridedRead{reverse_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(self_adjoint_gradient)
      .exported("reverse");
  ops.add(
         "ReverseSequence(input: T, seq_lengths: Tlen; seq_dim: int, batch_dim: int = 0, T: type,"
         " Tlen: index = int64) -> output: T")
      .shape(reverse_sequence_shape)
      .kernel(reverse_sequence_kernel)
      .gradient(self_adjoint_gradient)
      .exported("reverse_sequence");
  ops.add(
         "Roll(input: T, shift: Tshift, axis: Taxis; T: type, Tshift: index, Taxis: index)"
         " -> output: T")
      .shape(roll_shape)
      .kernel(roll_kernel)
      .gradient([](GradientContext& g) {
        g.set(0, call("Roll", {g.grad(), -g.input(1), g.input(2)}));
      })
      .exported("roll");
}

}  // namespace suiro
