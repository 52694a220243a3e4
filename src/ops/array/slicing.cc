// Taking a block out of a tensor, and putting one into a larger tensor.
#include "kernels/broadcast.h"
#include "ops/array/array_op.h"
#include "ops/array/slice_spec.h"
#include "ops/math/accumulation.h"

namespace suiro {
namespace {

/// Copies a block of shape `block` whose corner is at `corner` in a tensor of shape `whole`, from
/// that tensor to a dense one or, if `reads` is false, the other way.
StridedCopy block_copy(const Shape& whole, const Shape& block,
                       FunctionRef<std::int64_t(int)> corner, bool reads) {
  StridedCopy copy;
  std::int64_t whole_stride = 1;
  std::int64_t block_stride = 1;
  for (int axis = whole.rank() - 1; axis >= 0; --axis) {
    const std::int64_t offset = corner(axis) * whole_stride;
    if (reads) {
      copy.wrap(block[axis], whole_stride, block_stride).shift(offset, 0);
    } else {
      copy.wrap(block[axis], block_stride, whole_stride).shift(0, offset);
    }
    whole_stride *= whole[axis];
    block_stride *= block[axis];
  }
  return copy;
}

void slice_shape(ShapeContext& c) {
  const Shape& whole = c.input(0);
  const IntegerInput begin(c, 1, "begin");
  const IntegerInput size(c, 2, "size");
  require(dims_compatible(begin.size(), size.size()), "begin has {} entries, but size has {}",
          begin.size(), size.size());
  const int rank = rank_matching(whole, known_dim(begin.size(), size.size()), "begin");
  if (rank < 0) return;
  Shape block;
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t limit = dim_or_unknown(whole, axis);
    const std::int64_t first = begin[axis].value_or(0);
    const std::int64_t count = size[axis].value_or(kUnknown);
    if (first < 0 || count < -1 ||
        (limit != kUnknown && (first > limit || count > limit - first))) {
      fail("a block of size {} at {} does not fit in shape {}", size.to_string(), begin.to_string(),
           whole);
    }
    const bool takes_rest = size[axis] == -1 && begin[axis] && limit != kUnknown;
    block.push_back(takes_rest ? limit - first : count);
  }
  c.set_output(std::move(block));
}

void slice_reads(const KernelContext& c, StridedRead::Visit visit) {
  const IntegerInput begin(c.input(1));
  const auto corner = [&](int axis) { return *begin[axis]; };
  visit(0, block_copy(c.input(0).shape(), c.output_shape(), corner, true));
}

void slice_gradient(GradientContext& g) {
  const Output before = g.input(1);
  const Output after =
      shape(g.input(0), before.dtype()) - shape(g.output(), before.dtype()) - before;
  set_shaped(g, 0, pad(g.grad(), stack({before, after}, 1)));
}

void strided_slice_reads(const KernelContext& c, StridedRead::Visit visit) {
  const SliceSpec slice(c.input(0).shape(), c.input(1), c.input(2), c.input(3), c.attrs());
  visit(0, slice.reader());
}

void strided_slice_gradient(GradientContext& g) {
  const Output whole = shape(g.input(0), g.input(1).dtype());
  set_shaped(g, 0,
             call("StridedSliceGrad", {whole, g.input(1), g.input(2), g.input(3), g.grad()},
                  slice_masks(g.op().attrs())));
}

/// Adds `part` to the block of the running sum that `reader` and `writer` copy.
void add_to_block(KernelContext& c, const Tensor& part, const StridedCopy& reader,
                  const StridedCopy& writer) {
  Tensor& sum = continue_sum(c);
  if (part.size() == 0) return;
  Tensor block(part.dtype(), part.shape());
  copy_strided(reader, sum, block);
  kernels::apply_elementwise(kernels::Elementwise::kAdd, block, part, block);
  copy_strided(writer, block, sum);
}

Shape unsliced_shape(const ShapeContext& c) {
  with_rank(c.input(0), 1, "the shape");
  Shape whole = c.as_shape(0);
  const SliceSpec slice(whole, c, 1);
  require(slice.shape().is_compatible_with(c.input(4)),
          "the slice has shape {}, but its gradient has {}", slice.shape(), c.input(4));
  return whole;
}

void unslice_kernel(KernelContext& c) {
  const SliceSpec slice(c.output_shape(), c.input(1), c.input(2), c.input(3), c.attrs());
  const Tensor& part = c.input(4);
  const StridedCopy copy = slice.writer();
  const bool covers = part.size() == c.output_shape().size();
  if (covers && copy.is_contiguous()) return c.set_output(0, part.reshaped(c.output_shape()));
  Tensor& whole = c.allocate();
  if (!covers) fill_with_zeros(whole);
  copy_strided(copy, part, whole);
}

void add_to_slice_kernel(KernelContext& c) {
  const SliceSpec slice(c.output_shape(), c.input(1), c.input(2), c.input(3), c.attrs());
  add_to_block(c, c.input(4), slice.reader(), slice.writer());
}

void unslice_gradient(GradientContext& g) {
  set_shaped(g, 4,
             call("StridedSlice", {g.grad(), g.input(1), g.input(2), g.input(3)},
                  slice_masks(g.op().attrs())));
}

/// The shape with the size `resize(size, before, after)` along each axis.
Shape resized_by_paddings(
    const ShapeContext& c,
    FunctionRef<std::int64_t(std::int64_t, std::int64_t, std::int64_t)> resize) {
  const Shape& from = c.input(0);
  const IntegerInput paddings(c, 1, "paddings", 2);
  require(dims_compatible(c.input(1).dim(1), 2),
          "paddings must have a row [before, after] for each axis, but has shape {}", c.input(1));
  const int rank =
      rank_matching(from, paddings.size() == kUnknown ? kUnknown : paddings.size() / 2, "paddings");
  if (rank < 0) return Shape::unknown();
  Shape to;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const std::optional<std::int64_t> before = paddings[2 * axis];
    const std::optional<std::int64_t> after = paddings[2 * axis + 1];
    if (before.value_or(0) < 0 || after.value_or(0) < 0) {
      fail("paddings must not be negative, but are {}", paddings.to_string());
    }
    const std::int64_t size = dim_or_unknown(from, static_cast<int>(axis));
    to.push_back(size != kUnknown && before && after ? resize(size, *before, *after) : kUnknown);
  }
  return to;
}

std::int64_t padded_size(std::int64_t size, std::int64_t before, std::int64_t after) {
  return add_dims(size, add_dims(before, after));
}

Shape padded_shape(const ShapeContext& c) {
  return resized_by_paddings(c, [](auto... sizes) { return padded_size(sizes...); });
}

void pad_shape(ShapeContext& c) {
  if (c.num_inputs() > 2) with_rank(c.input(2), 0, "the padding value");
  c.set_output(padded_shape(c));
}

/// A padded tensor: the input as a block within it, and a border on both sides of each axis.
class Padded {
 public:
  Padded(const Shape& whole, const Shape& block, const Tensor& paddings)
      : whole_(whole), block_(block), paddings_(paddings) {}

  std::int64_t before(int axis) const { return *paddings_[2 * std::int64_t{axis}]; }
  StridedCopy block(bool reads) const {
    return block_copy(
        whole_, block_, [&](int axis) { return before(axis); }, reads);
  }

  /// Writes one border of `axis`, across the block's part of the earlier axes and all of the
  /// later ones. Without a `mirror_gap` it reads one element. With one it reads the mirror image of
  /// the border, which starts that far inside the block's edge.
  StridedCopy border(int axis, bool is_after, std::optional<std::int64_t> mirror_gap) const {
    const std::int64_t reads = mirror_gap ? 1 : 0;
    const std::int64_t end = before(axis) + block_[axis];
    const std::int64_t first = is_after ? end : 0;
    const std::int64_t count = is_after ? whole_[axis] - end : before(axis);
    const std::int64_t gap = mirror_gap.value_or(0);
    const std::int64_t image = is_after ? end - 1 - gap : 2 * before(axis) - 1 + gap;

    std::int64_t stride = size_from(whole_, axis + 1);
    StridedCopy copy(reads * image * stride, first * stride);
    copy.wrap(stride, reads, 1).wrap(count, -reads * stride, stride);
    for (int outer = axis - 1; outer >= 0; --outer) {
      stride *= whole_[outer + 1];
      copy.wrap(block_[outer], reads * stride, stride);
      copy.shift(reads * before(outer) * stride, before(outer) * stride);
    }
    return copy;
  }

 private:
  const Shape& whole_;
  const Shape& block_;
  IntegerInput paddings_;
};

void pad_kernel(KernelContext& c) {
  const Tensor& block = c.input(0);
  if (block.shape() == c.output_shape()) return c.set_output(0, block);
  Tensor& whole = c.allocate();
  const Padded padded(whole.shape(), block.shape(), c.input(1));
  alignas(16) constexpr char kZero[16] = {};
  const Tensor value = c.num_inputs() > 2        ? c.input(2)
                       : is_plain(block.dtype()) ? Tensor::borrow(block.dtype(), {}, kZero)
                                                 : Tensor(block.dtype(), {});
  if (block.size() < whole.size() / 4) {
    fill_with(value, whole);
  } else {
    for (int axis = 0; axis < whole.rank(); ++axis) {
      copy_strided(padded.border(axis, false, {}), value, whole);
      copy_strided(padded.border(axis, true, {}), value, whole);
    }
  }
  if (block.size() > 0) copy_strided(padded.block(false), block, whole);
}

void add_padded_kernel(KernelContext& c) {
  const Padded padded(c.output_shape(), c.input(0).shape(), c.input(1));
  add_to_block(c, c.input(0), padded.block(true), padded.block(false));
}

void pad_gradient(GradientContext& g) {
  if (!g.needs(0)) return;
  const Output before = subscript(g.input(1), {Subscript::all(), 0});
  set_shaped(g, 0, call("Slice", {g.grad(), before, shape(g.input(0), before.dtype())}));
}

std::int64_t mirror_gap(const Attrs& attrs) {
  return attrs.get<std::string>("mode") == "REFLECT" ? 1 : 0;
}

void check_mirror(const Attrs& attrs, std::int64_t size, std::int64_t before, std::int64_t after) {
  const std::int64_t most = std::max<std::int64_t>(size - mirror_gap(attrs), 0);
  require(size >= 0 && before <= most && after <= most,
          "{} can pad an axis of size {} by at most {}, not by {} and {}",
          attrs.get<std::string>("mode"), size, most, before, after);
}

void mirror_pad_shape(ShapeContext& c) {
  c.set_output(
      resized_by_paddings(c, [&](std::int64_t size, std::int64_t before, std::int64_t after) {
        check_mirror(c.attrs(), size, before, after);
        return padded_size(size, before, after);
      }));
}

void mirror_pad_kernel(KernelContext& c) {
  Tensor& whole = c.allocate();
  const Padded padded(whole.shape(), c.input(0).shape(), c.input(1));
  copy_strided(padded.block(false), c.input(0), whole);
  for (int axis = whole.rank() - 1; axis >= 0; --axis) {
    for (const bool is_after : {false, true}) {
      copy_strided(padded.border(axis, is_after, mirror_gap(c.attrs())), whole, whole);
    }
  }
}

void mirror_fold_shape(ShapeContext& c) {
  c.set_output(
      resized_by_paddings(c, [&](std::int64_t size, std::int64_t before, std::int64_t after) {
        const std::int64_t inner = size - add_dims(before, after);
        check_mirror(c.attrs(), inner, before, after);
        return inner;
      }));
}

/// Adds each border to its mirror image, and keeps the block.
void mirror_fold_kernel(KernelContext& c) {
  const DType dtype = c.output_dtype();
  const DType wide = dtype == float16 ? float32 : dtype;
  Tensor sums = c.input(0).cast(wide).clone();
  const Padded padded(sums.shape(), c.output_shape(), c.input(1));
  const std::int64_t parts = is_complex(dtype) ? 2 : 1;
  const bool is_double = wide == float64 || wide == complex128;
  dispatch<float, double>(is_double ? float64 : float32, [&]<class T>() {
    T* data = static_cast<T*>(sums.raw());
    const auto add = [&](std::int64_t image, std::int64_t border) {
      for (std::int64_t i = 0; i < parts; ++i) data[image * parts + i] += data[border * parts + i];
    };
    for (int axis = 0; axis < sums.rank(); ++axis) {
      padded.border(axis, false, mirror_gap(c.attrs())).for_each(add);
      padded.border(axis, true, mirror_gap(c.attrs())).for_each(add);
    }
  });
  copy_strided(padded.block(true), sums.cast(dtype), c.allocate());
}

void mirror_gradient(GradientContext& g) {
  const char* const adjoint = g.op().type() == "MirrorPad" ? "MirrorPadGrad" : "MirrorPad";
  set_shaped(g, 0, call(adjoint, {g.grad(), g.input(1)}, {{"mode", g.attr<std::string>("mode")}}));
}

}  // namespace

void register_slicing_ops(Registry& ops) {
  ops.add("Slice(input: T, begin: Index, size: Index; T: type, Index: index) -> output: T")
      .shape(slice_shape)
      .with_trait(StridedRead{slice_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(slice_gradient)
      .exported("slice");
  ops.add(
         "StridedSlice(input: T, begin: Index, end: Index, strides: Index;"
         " T: type, Index: index, " SUIRO_SLICE_MASKS ") -> output: T")
      .shape([](ShapeContext& c) { c.set_output(SliceSpec(c.input(0), c, 1).shape()); })
      .with_trait(StridedRead{strided_slice_reads})
      .kernel(strided_read_kernel)
      .moves_data()
      .gradient(strided_slice_gradient)
      .exported("strided_slice");
  ops.add(
         "StridedSliceGrad(shape: Index, begin: Index, end: Index, strides: Index, dy: T;"
         " T: type, Index: index, " SUIRO_SLICE_MASKS ") -> output: T")
      .shape([](ShapeContext& c) { c.set_output(unsliced_shape(c)); })
      .kernel(unslice_kernel)
      .with_trait(Accumulates(
          "AddToSlice", Accumulates::Result::kMostlyZeros,
          [](ShapeContext& c) { set_sum_shape(c, unsliced_shape(c)); }, add_to_slice_kernel))
      .gradient(unslice_gradient);

  ops.add("Pad(input: T, paddings: Tpaddings; T: type, Tpaddings: index = int32) -> output: T")
      .shape(pad_shape)
      .kernel(pad_kernel)
      .with_trait(Accumulates(
          "AddPadded", Accumulates::Result::kMostlyZeros,
          [](ShapeContext& c) { set_sum_shape(c, padded_shape(c)); }, add_padded_kernel))
      .gradient(pad_gradient);
  ops.add(
         "PadV2(input: T, paddings: Tpaddings, constant_values: T;"
         " T: type, Tpaddings: index = int32) -> output: T")
      .shape(pad_shape)
      .kernel(pad_kernel)
      .gradient(pad_gradient);
  ops.add(
         "MirrorPad(input: T, paddings: Tpaddings;"
         " T: type, Tpaddings: index = int32, mode: 'REFLECT'|'SYMMETRIC') -> output: T")
      .shape(mirror_pad_shape)
      .kernel(mirror_pad_kernel)
      .gradient(mirror_gradient);
  ops.add(
         "MirrorPadGrad(input: T, paddings: Tpaddings; T: floating|complex,"
         " Tpaddings: index = int32, mode: 'REFLECT'|'SYMMETRIC') -> output: T")
      .shape(mirror_fold_shape)
      .kernel(mirror_fold_kernel)
      .gradient(mirror_gradient);
}

}  // namespace suiro
