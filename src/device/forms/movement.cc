// Ops that move elements to places that their shapes decide.

#include "device/forms.h"
#include "graph/registry.h"
#include "ops/array/slice_spec.h"
#include "ops/strided_read.h"

namespace suiro::device {
namespace {

/// Where a copy to a dense array reads.
Layout source_layout(const kernels::StridedCopy& copy) {
  Layout layout{copy.from_offset()};
  for (const auto& axis : copy.axes()) layout.wrap(axis.size, axis.from_stride);
  return layout;
}

void strided_read_form(const FormContext& c) {
  const StridedRead& read = *c.op().trait<StridedRead>();
  const Array source = c.stored_input(read.source);
  read.describe(c.kernel(), [&](int output, const kernels::StridedCopy& copy) {
    c.set_output(output, view(source, source_layout(copy), c.output_shape(output)));
  });
}

void join_inputs(const FormContext& c, int first, int count, std::int64_t axis) {
  std::vector<Array> parts;
  for (int i = first; i < first + count; ++i) parts.push_back(c.stored_input(i));
  const Shape& shape = c.output_shape();
  c.set_output(join(parts, size_between(shape, 0, normalize_axis(axis, shape.rank())), shape));
}

/// The first column of a matrix of paddings.
std::vector<std::int64_t> paddings_before(const Tensor& paddings) {
  std::vector<std::int64_t> before;
  for (std::int64_t i = 0; i < paddings.size(); i += 2) before.push_back(integer_at(paddings, i));
  return before;
}

Array padded(const Array& x, const Shape& whole, std::span<const std::int64_t> before,
             const Operand& value) {
  return embed(x, block_layout(whole, x.shape, before), whole, value);
}

void pad_form(const FormContext& c) {
  const Operand value = c.num_inputs() > 2 ? Operand(c.stored_input(2)) : Operand(0);
  c.set_output(padded(c.stored_input(0), c.output_shape(), paddings_before(c.host(1)), value));
}

void mirror_pad_form(const FormContext& c) {
  const Array x = c.stored_input(0);
  const std::int64_t gap = c.attr<std::string>("mode") == "REFLECT" ? 1 : 0;
  const DType dtype = position_dtype(c.output_shape().size());
  Array position = literal(c.owner(), Tensor::zeros(dtype, {}));
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t size = x.shape[axis];
    const Array at = coordinate(c.owner(), c.output_shape(), axis, dtype) -
                     integer_at(c.host(1), std::int64_t{2} * axis);
    position = position * size +
               choose(at < 0, gap - 1 - at, choose(at < size, at, 2 * size - 1 - gap - at));
  }
  c.set_output(gather(x, position));
}

/// Adds each border to its mirror image, an axis at a time.
void mirror_fold_form(const FormContext& c) {
  Array x = c.input(0);
  const std::int64_t gap = c.attr<std::string>("mode") == "REFLECT" ? 1 : 0;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t before = integer_at(c.host(1), std::int64_t{2} * axis);
    const std::int64_t size = c.output_shape()[axis];
    const std::int64_t after = x.shape[axis] - before - size;
    Array sum = slice(x, axis, before, size);
    const auto add_border = [&](std::int64_t last, std::int64_t count, std::int64_t image) {
      std::vector<std::int64_t> corner(x.rank());
      corner[axis] = image;
      if (count > 0) sum = sum + padded(slice(x, axis, last, count, -1), sum.shape, corner, 0);
    };
    add_border(before - 1, before, gap);
    add_border(x.shape[axis] - 1, after, size - gap - after);
    x = sum;
  }
  c.set_output(x);
}

void unslice_form(const FormContext& c) {
  const SliceSpec spec(c.output_shape(), c.host(1), c.host(2), c.host(3), c.attrs());
  c.set_output(embed(c.stored_input(4), source_layout(spec.reader()), c.output_shape(), 0));
}

template <bool kToDepth>
void depth_form(const FormContext& c) {
  const std::int64_t block = c.attr<std::int64_t>("block_size");
  const Shape& s = kToDepth ? c.output_shape() : c.input_shape(0);
  const Array x = c.stored_input(0);
  if (c.attr<std::string>("data_format") == "NHWC") {
    const std::int64_t depth = s[3] / block;
    const Shape split =
        kToDepth ? Shape{s[0] * s[1], block, s[2], depth} : Shape{s[0] * s[1], s[2], block, depth};
    return c.set_output(permute(x.as(split), {0, 2, 1, 3}));
  }
  const std::int64_t depth = s[1] / (block * block);
  c.set_output(kToDepth
                   ? permute(x.as({s[0], depth, s[2], block, s[3], block}), {0, 3, 5, 1, 2, 4})
                   : permute(x.as({s[0], block, block, depth, s[2], s[3]}), {0, 3, 4, 1, 5, 2}));
}

/// The batched side is [blocks..., batch, places..., rest], and the other, with its borders,
/// [batch, place, block, ..., rest].
template <bool kToBatch>
void batch_form(const FormContext& c) {
  const std::vector<std::int64_t> blocks = to_integers(c.host(1));
  const auto count = static_cast<int>(blocks.size());
  const Shape& inner = kToBatch ? c.input_shape(0) : c.output_shape();
  const Shape& batched = kToBatch ? c.output_shape() : c.input_shape(0);
  std::vector<std::int64_t> corner = paddings_before(c.host(2));
  corner.insert(corner.begin(), 0);
  corner.resize(inner.rank());
  Shape whole = inner;
  Shape split = {inner[0]};
  std::vector<int> order(2 * count + 2);
  for (int i = 0; i < count; ++i) {
    whole[i + 1] = batched[i + 1] * blocks[i];
    split = split.concat({batched[i + 1], blocks[i]});
    order[i] = 2 * i + 2;
    order[count + 1 + i] = 2 * i + 1;
  }
  split.push_back(size_from(inner, count + 1));
  order.back() = 2 * count + 1;
  if (kToBatch)
    return c.set_output(permute(padded(c.stored_input(0), whole, corner, 0).as(split), order));

  std::vector<int> inverse(order.size());
  Shape stored;
  for (int i = 0; i < std::ssize(order); ++i) {
    inverse[order[i]] = i;
    stored.push_back(split[order[i]]);
  }
  c.set_output(view(permute(c.stored_input(0).as(stored), inverse),
                    block_layout(whole, inner, corner), inner));
}

void band_form(const FormContext& c) {
  const Array x = c.stored_input(0);
  const Array lag =
      coordinate(c.owner(), x.shape, x.rank() - 2) - coordinate(c.owner(), x.shape, x.rank() - 1);
  const std::int64_t lower = integer_at(c.host(1));
  const std::int64_t upper = integer_at(c.host(2));
  require(lower <= x.dim(-2) && upper <= x.dim(-1),
          "a band of {} lower and {} upper diagonals does not fit matrices of shape {}", lower,
          upper, x.shape);
  c.set_output(choose(
      (lag <= (lower < 0 ? x.dim(-2) : lower)) & (-lag <= (upper < 0 ? x.dim(-1) : upper)), x, 0));
}

void add_host_forms(Forms& forms) {
  using enum Form::Kind;
  for (const char* type : {"Shape", "ShapeN", "Size", "Rank"})
    forms.add(type, nullptr).with_kind(kMeasures);
  for (const char* type :
       {"Squeeze", "EnsureShape", "StopGradient", "PreventGradient", "PlaceholderWithDefault"}) {
    forms.add(type, nullptr).with_kind(kPasses);
  }
  for (const char* type : {"Reshape", "ExpandDims"})
    forms.add(type, nullptr).with_kind(kPasses).on_host({1});

  const auto holds = [&](const char* type) -> Form& {
    return forms.add(type, nullptr).with_kind(kHolds);
  };
  for (const char* type : {"StackPushV2", "StackPopV2", "TensorArrayCloseV3"}) holds(type);
  for (const char* type : {"StackV2", "TensorArrayV3"}) holds(type).on_host({0});
  // The last input of the rest is a flow, which only orders them.
  for (const char* type : {"TensorArrayGradV3", "TensorArraySizeV3", "TensorArrayConcatV3"}) {
    holds(type).on_host({-1});
  }
  for (const char* type :
       {"TensorArrayReadV3", "TensorArrayWriteV3", "TensorArrayGatherV3", "TensorArrayScatterV3"}) {
    holds(type).on_host({1, -1});
  }
  holds("TensorArraySplitV3").on_host({2, -1});
}

}  // namespace

void add_movement_forms(Forms& forms) {
  add_host_forms(forms);
  for (const OpDef* op : registry().all()) {
    const auto* read = op->trait<StridedRead>();
    if (read == nullptr) continue;
    Form& form = forms.add(op->type, strided_read_form);
    for (int i = 0; i < std::ssize(op->inputs); ++i) {
      if (i != read->source) form.host_inputs.push_back(i);
    }
  }
  forms
      .add("Fill",
           [](const FormContext& c) {
             c.set_output(broadcast(c.stored_input(1), c.output_shape()));
           })
      .on_host({0});
  forms.add("ZerosLike", [](const FormContext& c) { c.set_zeros(0); });
  forms.add("OnesLike", [](const FormContext& c) { c.set_output(full(c.stored_input(0), 1)); });

  forms.add("Pack", [](const FormContext& c) {
    join_inputs(c, 0, c.num_inputs(), c.attr<std::int64_t>("axis"));
  });
  forms
      .add("ConcatV2",
           [](const FormContext& c) {
             join_inputs(c, 0, c.num_inputs() - 1, integer_at(c.host(c.num_inputs() - 1)));
           })
      .on_host({-1});
  forms
      .add("Concat",
           [](const FormContext& c) {
             join_inputs(c, 1, c.num_inputs() - 1, integer_at(c.host(0)));
           })
      .on_host({0});

  for (const char* type : {"Pad", "PadV2"}) forms.add(type, pad_form).on_host({1});
  forms.add("MirrorPad", mirror_pad_form).on_host({1});
  forms.add("MirrorPadGrad", mirror_fold_form).on_host({1});
  forms.add("StridedSliceGrad", unslice_form).on_host({0, 1, 2, 3});
  forms.add("SpaceToDepth", depth_form<true>);
  forms.add("DepthToSpace", depth_form<false>);
  forms.add("SpaceToBatchND", batch_form<true>).on_host({1, 2});
  forms.add("BatchToSpaceND", batch_form<false>).on_host({1, 2});
  forms.add("MatrixBandPart", band_form).on_host({1, 2});
}

}  // namespace suiro::device
