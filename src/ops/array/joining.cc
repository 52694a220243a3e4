// Joining tensors along an axis, and cutting them apart.
#include <algorithm>

#include "core/parallel.h"
#include "kernels/move_bytes.h"
#include "ops/array/array_op.h"

namespace suiro {
namespace {

using Integers = std::vector<std::int64_t>;

/// Joins `count` inputs. Each is seen as a matrix whose columns start at `axis`.
void join(KernelContext& c, int count, int axis, int first_input = 0) {
  const std::span<const Tensor* const> parts = c.inputs().subspan(first_input, count);
  for (int i = 0; i < count; ++i) {
    if (parts[i]->size() == c.output_shape().size()) {
      return c.set_output(0, parts[i]->reshaped(c.output_shape()));
    }
  }
  Tensor& whole = c.allocate();
  const std::int64_t rows = size_between(whole.shape(), 0, axis);
  const std::int64_t columns = whole.size() / rows;
  const auto copy_parts = [&](std::int64_t first, std::int64_t last) {
    std::int64_t column = 0;
    for (int i = 0; i < last; ++i) {
      const std::int64_t width = parts[i]->size() / rows;
      if (i >= first) {
        copy_strided(StridedCopy(0, column).wrap(width, 1, 1).wrap(rows, width, columns), *parts[i],
                     whole);
      }
      column += width;
    }
  };
  // Many parts, as an unrolled sequence has, are each too small to share among threads.
  constexpr int kManyParts = 8;
  constexpr std::int64_t kCacheLine = 64;
  const auto part_bytes = static_cast<std::int64_t>(whole.byte_size()) / count;
  if (count < kManyParts || part_bytes / rows < kCacheLine) return copy_parts(0, count);
  parallel_for(count, kernels::kNanosPerByte * static_cast<double>(part_bytes), copy_parts);
}

/// The reverse of join(), into all the outputs.
void cut(const KernelContext& c, const Tensor& whole, int axis, StridedRead::Visit visit) {
  const std::int64_t rows = size_between(whole.shape(), 0, axis);
  const std::int64_t columns = whole.size() / rows;
  std::int64_t column = 0;
  for (int i = 0; i < c.num_outputs(); ++i) {
    const std::int64_t width = c.output_shape(i).size() / rows;
    visit(i, StridedCopy(column).wrap(width, 1, 1).wrap(rows, columns, width));
    column += width;
  }
}

int axis_input(const KernelContext& c, int i, int rank) {
  return normalize_axis(integer_at(c.input(i)), rank);
}

/// Whether `count` inputs from `first` on may be parts of a shape, and some has no rank. The
/// evaluator then cannot follow their elements, so the shape rule does.
bool hides_sizes(const ShapeContext& c, int first, int count) {
  bool has_ranks = true;
  for (int i = first; i < first + count; ++i) has_ranks = has_ranks && c.input(i).has_rank();
  return !has_ranks && (c.input_dtype(first) == int32 || c.input_dtype(first) == int64);
}

/// Each input has `each` elements.
void stack_sizes(ShapeContext& c, std::int64_t each) {
  std::vector<std::int64_t> sizes(c.num_inputs() * each, kUnknown);
  for (int i = 0; i < c.num_inputs(); ++i) {
    const auto part = c.partial_integers(i);
    if (!part || std::ssize(*part) != each) continue;
    for (std::int64_t k = 0; k < each; ++k) sizes[i * each + k] = (*part)[k].value_or(kUnknown);
  }
  c.set_elements(0, sizes);
}

void join_sizes(ShapeContext& c, int first, int count) {
  std::vector<std::int64_t> sizes;
  for (int i = first; i < first + count; ++i) {
    const auto part = c.partial_integers(i);
    if (!part) return;
    for (const auto& size : *part) sizes.push_back(size.value_or(kUnknown));
  }
  c.set_output({std::ssize(sizes)});
  c.set_elements(0, sizes);
}

void pack_shape(ShapeContext& c) {
  require(c.num_inputs() > 0, "there is nothing to stack");
  Shape part = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) {
    if (part == c.input(i)) continue;
    require(part.is_compatible_with(c.input(i)),
            "cannot stack value {} of shape {} on those of shape {}", i, c.input(i), part);
    part = merge_shapes(part, c.input(i));
  }
  if (part.has_rank()) {
    const int axis = normalize_axis(c.attr<std::int64_t>("axis"), part.rank() + 1);
    Shape whole = part.slice(0, axis);
    whole.push_back(c.num_inputs());
    c.set_output(whole.concat(part.slice(axis, part.rank())));
  }
  if (!hides_sizes(c, 0, c.num_inputs())) return;
  if (part.rank() <= 0) stack_sizes(c, 1);
  // The rows of a table of paddings.
  if (part == Shape{2} && c.attr<std::int64_t>("axis") == 0) stack_sizes(c, 2);
}

void pack_kernel(KernelContext& c) {
  join(c, c.num_inputs(), normalize_axis(c.attr<std::int64_t>("axis"), c.output_shape().rank()));
}

void pack_gradient(GradientContext& g) {
  const int count = g.op().num_inputs();
  const Operation parts =
      create_op("Unpack", {g.grad()}, {{"num", count}, {"axis", g.attr<std::int64_t>("axis")}});
  for (int i = 0; i < count; ++i) g.set(i, parts.output(i));
}

void unpack_shape(ShapeContext& c) {
  const Shape& whole = c.input(0);
  if (!whole.has_rank()) return;
  const int axis = normalize_axis(c.attr<std::int64_t>("axis"), whole.rank());
  require(dims_compatible(whole[axis], c.num_outputs()),
          "cannot unstack axis {} of shape {} into {} parts", axis, whole, c.num_outputs());
  const Shape part = whole.slice(0, axis).concat(whole.slice(axis + 1, whole.rank()));
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, part);
}

void unpack_reads(const KernelContext& c, StridedRead::Visit visit) {
  cut(c, c.input(0), normalize_axis(c.attr<std::int64_t>("axis"), c.input(0).rank()), visit);
}

void unpack_gradient(GradientContext& g) {
  g.set(0, call("Pack", {output_gradients(g)}, {{"axis", g.attr<std::int64_t>("axis")}}));
}

/// The axis is the last input, or in the op's first version the first.
template <int kFirstValue>
void concat_shape(ShapeContext& c) {
  const int count = c.num_inputs() - 1;
  require(count > 0, "there is nothing to concatenate");
  const std::optional<std::int64_t> given =
      scalar_input(c, kFirstValue == 0 ? count : 0, "the axis");
  int rank = -1;
  for (int i = 0; i < count; ++i) {
    const Shape& part = c.input(kFirstValue + i);
    require(part.rank() != 0, "cannot concatenate value {}, a scalar; use stack", i);
    require(rank < 0 || !part.has_rank() || part.rank() == rank,
            "cannot concatenate value {} of shape {} to those of rank {}", i, part, rank);
    rank = std::max(rank, part.rank());
  }
  if (rank < 0) return;
  if (!given) return c.set_output(Shape::unknown(rank));

  const int axis = normalize_axis(*given, rank);
  Shape whole = with_dim(Shape::unknown(rank), axis, 0);
  for (int i = 0; i < count; ++i) {
    const Shape& part = c.input(kFirstValue + i);
    for (int other = 0; other < part.rank(); ++other) {
      require(other == axis || dims_compatible(whole[other], part[other]),
              "cannot concatenate value {} of shape {} to {} along axis {}; they differ in axis {}",
              i, part, whole, axis, other);
    }
    for (int other = 0; other < part.rank(); ++other) {
      if (other != axis) whole[other] = known_dim(whole[other], part[other]);
    }
    whole[axis] = add_dims(whole[axis], dim_or_unknown(part, axis));
  }
  c.set_output(std::move(whole));
  if (rank == 1 && hides_sizes(c, kFirstValue, count)) join_sizes(c, kFirstValue, count);
}

void concat_kernel(KernelContext& c) {
  const int count = c.num_inputs() - 1;
  join(c, count, axis_input(c, count, c.output_shape().rank()));
}

/// Gives each value the rows of a sparse gradient that fall in it.
void share_rows(GradientContext& g, int count) {
  const IndexedSlices slices = g.raw_grad().slices();
  const DType index_type = slices.indices.dtype();
  Output first = constant(0, index_type);
  for (int i = 0; i < count; ++i) {
    const Output dims = shape(g.input(i));
    const Output last = first + cast(subscript(dims, {0}), index_type);
    if (g.needs(i)) {
      const Output is_inside = call("LogicalAnd", {call("GreaterEqual", {slices.indices, first}),
                                                   call("Less", {slices.indices, last})});
      const Output chosen = reshape(where(is_inside), {-1});
      g.set(i, IndexedSlices{gather(slices.values, chosen), gather(slices.indices, chosen) - first,
                             dims});
    }
    first = last;
  }
}

/// The part of `whole` that belongs to each needed value, where their widths are known.
std::vector<Output> slice_parts(GradientContext& g, int count, Output whole, int axis, int rank) {
  std::vector<Output> parts(count);
  Integers begin(rank, 0);
  Integers size(rank, -1);
  for (int i = 0; i < count; ++i) {
    size[axis] = g.input(i).shape()[axis];
    if (g.needs(i)) parts[i] = call("Slice", {whole, begin, size});
    begin[axis] += size[axis];
  }
  return parts;
}

void concat_gradient(GradientContext& g) {
  const int count = g.op().num_inputs() - 1;
  const int rank = g.output().shape().rank();
  const std::optional<std::int64_t> given = static_integer(g.input(count));
  const int axis = given && rank > 0 ? normalize_axis(*given, rank) : -1;
  const bool stays_sparse = g.raw_grad().is_sparse() && axis >= 0;
  if (stays_sparse && axis == 0) return share_rows(g, count);

  const Output whole = stays_sparse ? g.raw_grad().values() : g.grad();
  std::vector<Output> parts;
  const std::vector<Output> inputs = g.op().inputs();
  const auto has_known_width = [axis](Output value) { return value.shape().dim(axis) != kUnknown; };
  if (axis >= 0 && std::all_of(inputs.begin(), inputs.end() - 1, has_known_width)) {
    parts = slice_parts(g, count, whole, axis, rank);
  } else {
    std::vector<Input> widths;
    for (int i = 0; i < count; ++i) {
      widths.emplace_back(subscript(shape(g.input(i)), {g.input(count)}));
    }
    parts = split(whole, widths, cast(g.input(count), int32), count);
  }
  for (int i = 0; i < count; ++i) {
    if (!g.needs(i)) continue;
    if (stays_sparse) {
      g.set(i, IndexedSlices{parts[i], g.raw_grad().slices().indices, shape(g.input(i))});
    } else {
      set_shaped(g, i, parts[i]);
    }
  }
}

void old_concat_gradient(GradientContext& g) {
  const int count = g.op().num_inputs() - 1;
  std::vector<Input> widths;
  for (int i = 1; i <= count; ++i) widths.emplace_back(subscript(shape(g.input(i)), {g.input(0)}));
  const std::vector<Output> parts = split(g.grad(), widths, g.input(0), count);
  for (int i = 1; i <= count; ++i) set_shaped(g, i, parts[i - 1]);
}

void concat_offset_shape(ShapeContext& c) {
  with_rank(c.input(0), 0, "the axis");
  Shape vector = Shape::unknown(1);
  for (int i = 1; i < c.num_inputs(); ++i) vector = merge_shapes(vector, c.input(i));
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, vector);
}

void concat_offset_kernel(KernelContext& c) {
  const auto rank = static_cast<int>(c.input(1).size());
  const int axis = axis_input(c, 0, rank);
  std::int64_t offset = 0;
  for (int i = 0; i < c.num_outputs(); ++i) {
    const auto* dims = c.input(i + 1).data<std::int32_t>();
    auto* out = c.allocate(i).data<std::int32_t>();
    require(std::in_range<std::int32_t>(offset), "the offset {} does not fit in int32", offset);
    for (int other = 0; other < rank; ++other) {
      require(other == axis || dims[other] == c.input(1).data<std::int32_t>()[other],
              "shapes 0 and {} differ in axis {}", i, other);
      out[other] = other == axis ? static_cast<std::int32_t>(offset) : 0;
    }
    offset += dims[axis];
  }
}

/// The axis of a split, or -1 if the outputs' shapes are already as exact as they can be.
int split_axis(ShapeContext& c, const Shape& whole, int axis_index) {
  require(c.num_outputs() > 0, "cannot split into no parts");
  const std::optional<std::int64_t> axis = scalar_input(c, axis_index, "the axis");
  if (!whole.has_rank()) return -1;
  if (axis) return normalize_axis(*axis, whole.rank());
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Shape::unknown(whole.rank()));
  return -1;
}

void split_shape(ShapeContext& c) {
  const Shape& whole = c.input(1);
  const int axis = split_axis(c, whole, 0);
  if (axis < 0) return;
  const std::int64_t size = whole[axis];
  require(size == kUnknown || size % c.num_outputs() == 0,
          "cannot split axis {} of shape {} into {} equal parts", axis, whole, c.num_outputs());
  const Shape part = with_dim(whole, axis, size == kUnknown ? kUnknown : size / c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, part);
}

void split_sizes_shape(ShapeContext& c) {
  const Shape& whole = c.input(0);
  const IntegerInput sizes(c, 1, "the sizes");
  require(dims_compatible(sizes.size(), c.num_outputs()), "there are {} sizes for {} parts",
          sizes.size(), c.num_outputs());
  const int axis = split_axis(c, whole, 2);
  if (axis < 0) return;

  std::int64_t total = 0;
  int wildcards = 0;
  for (int i = 0; i < c.num_outputs(); ++i) {
    if (sizes[i] == -1) {
      ++wildcards;
    } else if (sizes[i].value_or(0) >= 0) {
      total = add_dims(total, sizes[i].value_or(kUnknown));
    }
    if (sizes[i].value_or(0) < -1 || wildcards > 1) {
      fail("cannot split into {}; only one size may be -1, and none less", sizes.to_string());
    }
  }
  std::int64_t rest = kUnknown;
  if (total != kUnknown && whole[axis] != kUnknown) {
    rest = whole[axis] - total;
    if (rest < 0 || (rest > 0 && wildcards == 0)) {
      fail("the sizes {} do not add up to axis {} of shape {}", sizes.to_string(), axis, whole);
    }
  }
  for (int i = 0; i < c.num_outputs(); ++i) {
    c.set_output(i, with_dim(whole, axis, sizes[i] == -1 ? rest : sizes[i].value_or(kUnknown)));
  }
}

template <int kValue, int kAxis>
void split_reads(const KernelContext& c, StridedRead::Visit visit) {
  cut(c, c.input(kValue), axis_input(c, kAxis, c.input(kValue).rank()), visit);
}

template <int kValue, int kAxis>
void split_gradient(GradientContext& g) {
  set_shaped(g, kValue, concat(output_gradients(g), g.input(kAxis)));
}

}  // namespace

void register_joining_ops(Registry& ops) {
  ops.add("Pack(values: N*T; N: int, T: type, axis: int = 0) -> output: T")
      .shape(pack_shape)
      .kernel(pack_kernel)
      .moves_data()
      .gradient(pack_gradient);
  ops.add("Unpack(value: T; num: int, T: type, axis: int = 0) -> output: num*T")
      .shape(unpack_shape)
      .with_trait(StridedRead{unpack_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(unpack_gradient);
  ops.add("ConcatV2(values: N*T, axis: Tidx; N: int, T: type, Tidx: index = int32) -> output: T")
      .shape(concat_shape<0>)
      .kernel(concat_kernel)
      .moves_data()
      .gradient(concat_gradient);
  ops.add("Concat(concat_dim: int32, values: N*T; N: int, T: type) -> output: T")
      .shape(concat_shape<1>)
      .kernel([](KernelContext& c) {
        join(c, c.num_inputs() - 1, axis_input(c, 0, c.output_shape().rank()), 1);
      })
      .gradient(old_concat_gradient);
  ops.add("ConcatOffset(concat_dim: int32, shape: N*int32; N: int) -> offset: N*int32")
      .shape(concat_offset_shape)
      .kernel(concat_offset_kernel)
      .no_gradient();
  ops.add("Split(split_dim: int32, value: T; num_split: int, T: type) -> output: num_split*T")
      .shape(split_shape)
      .with_trait(StridedRead{split_reads<1, 0>, 1})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(split_gradient<1, 0>);
  ops.add(
         "SplitV(value: T, size_splits: Tlen, split_dim: int32; num_split: int, T: type,"
         " Tlen: index = int64) -> output: num_split*T")
      .shape(split_sizes_shape)
      .with_trait(StridedRead{split_reads<0, 2>, 0})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(split_gradient<0, 2>);
}

}  // namespace suiro
