// Moving blocks of an image's pixels into its batch or its channels, and back.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/parallel.h"
#include "ops/array/array_op.h"

namespace suiro {
namespace {

using std::int64_t;
using Integers = std::vector<int64_t>;

/// The block's sizes, and the margins before and after each spatial axis.
struct Blocking {
  Integers block;
  Integers margins;
};

/// The first versions of these ops have one size, as an attr, for two axes.
bool has_square_block(const Attrs& attrs) { return attrs.find("block_size") != nullptr; }

int64_t square_block(const Attrs& attrs) {
  const auto size = attrs.get<int64_t>("block_size");
  require(size > 1, "block_size is {}, but must be at least 2", size);
  return size;
}

Blocking blocking_of(const KernelContext& c) {
  return {
      has_square_block(c.attrs()) ? Integers(2, square_block(c.attrs())) : to_integers(c.input(1)),
      to_integers(c.input(c.num_inputs() - 1))};
}

int64_t divided(int64_t size, int64_t by, std::string_view what) {
  require(size == kUnknown || size % by == 0, "{} is {}, which is not a multiple of {}", what, size,
          by);
  return size == kUnknown ? kUnknown : size / by;
}

int64_t cropped(int64_t size, int64_t margins) {
  if (size == kUnknown || margins == kUnknown) return kUnknown;
  require(margins <= size, "cannot crop {} from a size of {}", margins, size);
  return size - margins;
}

template <bool kToBatch>
void batch_shape(ShapeContext& c) {
  const bool is_square = has_square_block(c.attrs());
  const int last = c.num_inputs() - 1;
  const int64_t given = is_square ? 2 : with_rank(c.input(1), 1, "block_shape")[0];
  const int64_t axes = merge_shapes(c.input(last), {given, 2})[0];
  Shape shape = is_square ? with_rank(c.input(0), 4, "the input") : c.input(0);
  if (!shape.has_rank()) return;
  if (axes == kUnknown) return c.set_output(Shape::unknown(shape.rank()));
  require(axes < shape.rank(), "a block of {} axes does not fit the shape {}", axes, shape);
  const auto block = is_square ? Integers(2, square_block(c.attrs())) : c.integers(1);
  const auto margins = c.integers(last);
  for (int i = 0; i < axes; ++i) {
    int64_t& size = shape[i + 1];
    if (!block) {
      size = shape[0] = kUnknown;
      continue;
    }
    const int64_t step = (*block)[i];
    require(step > 0, "a block cannot have the size {}", step);
    require(!margins || std::min((*margins)[2 * i], (*margins)[2 * i + 1]) >= 0,
            "the paddings or crops of axis {} are negative", i + 1);
    const int64_t margin = margins ? add_dims((*margins)[2 * i], (*margins)[2 * i + 1]) : kUnknown;
    size = kToBatch ? divided(add_dims(size, margin), step, "a padded size")
                    : cropped(multiply_dims(size, step), margin);
    shape[0] = kToBatch ? multiply_dims(shape[0], step) : divided(shape[0], step, "the batch");
  }
  c.set_output(shape);
}

/// One strided copy for each place in the block.
template <bool kToBatch>
void batch_kernel(KernelContext& c) {
  const Blocking blocking = blocking_of(c);
  Tensor& out = c.allocate();
  const Shape& space = kToBatch ? c.input(0).shape() : out.shape();
  const Shape& batch = kToBatch ? out.shape() : c.input(0).shape();
  if (kToBatch && space.size() != batch.size()) fill_with_zeros(out);
  const auto axes = static_cast<int>(blocking.block.size());
  for (int64_t place = 0; place < batch[0] / space[0]; ++place) {
    StridedCopy copy;
    const auto add_axis = [&](int64_t size, int64_t in_space, int64_t in_batch) {
      copy.wrap(size, kToBatch ? in_space : in_batch, kToBatch ? in_batch : in_space);
    };
    const auto shift = [&](int64_t in_space, int64_t in_batch) {
      copy.shift(kToBatch ? in_space : in_batch, kToBatch ? in_batch : in_space);
    };
    add_axis(size_from(space, axes + 1), 1, 1);
    int64_t rest = place;
    for (int axis = axes; axis > 0; --axis) {
      const int64_t step = blocking.block[axis - 1];
      const int64_t origin = rest % step - blocking.margins[2 * axis - 2];
      rest /= step;
      const int64_t first = origin < 0 ? (step - 1 - origin) / step : 0;
      const int64_t end = (space[axis] - origin + step - 1) / step;
      const int64_t space_stride = size_from(space, axis + 1);
      const int64_t batch_stride = size_from(batch, axis + 1);
      add_axis(std::max<int64_t>(end - first, 0), step * space_stride, batch_stride);
      shift((origin + first * step) * space_stride, first * batch_stride);
    }
    add_axis(space[0], size_from(space, 1), size_from(batch, 1));
    shift(0, place * space[0] * size_from(batch, 1));
    copy_strided(copy, c.input(0), out);
  }
}

/// The axes of the height, the width and the channels.
std::array<int, 3> image_axes(const Attrs& attrs) {
  return attrs.get<std::string>("data_format") == "NCHW" ? std::array{2, 3, 1}
                                                         : std::array{1, 2, 3};
}

template <bool kToDepth>
void depth_shape(ShapeContext& c) {
  Shape shape = with_rank(c.input(0), 4, "the input");
  const int64_t block = square_block(c.attrs());
  const int64_t area = multiply_dims(block, block);
  const auto [y, x, depth] = image_axes(c.attrs());
  for (const int axis : {y, x}) {
    shape[axis] =
        kToDepth ? divided(shape[axis], block, "a side") : multiply_dims(shape[axis], block);
  }
  shape[depth] =
      kToDepth ? multiply_dims(shape[depth], area) : divided(shape[depth], area, "the depth");
  c.set_output(shape);
}

template <bool kToDepth>
void depth_kernel(KernelContext& c) {
  const Shape& wide = kToDepth ? c.input(0).shape() : c.output_shape();
  const Shape& deep = kToDepth ? c.output_shape() : c.input(0).shape();
  const int64_t block = square_block(c.attrs());
  const auto [y, x, depth] = image_axes(c.attrs());
  StridedCopy copy;
  const auto add_axis = [&](int64_t size, int64_t in_wide, int64_t in_deep) {
    copy.wrap(size, kToDepth ? in_wide : in_deep, kToDepth ? in_deep : in_wide);
  };
  int64_t place_stride = wide[depth] * size_from(deep, depth + 1);
  add_axis(wide[depth], size_from(wide, depth + 1), size_from(deep, depth + 1));
  for (const int axis : {x, y}) {
    add_axis(block, size_from(wide, axis + 1), place_stride);
    add_axis(deep[axis], block * size_from(wide, axis + 1), size_from(deep, axis + 1));
    place_stride *= block;
  }
  add_axis(wide[0], size_from(wide, 1), size_from(deep, 1));
  copy_strided(copy, c.input(0), c.allocate());
}

/// The gradient is the opposite op, whose type swaps the two nouns, with the same arguments.
void inverse_gradient(GradientContext& g) {
  const std::string& type = g.op().type();
  const std::string inverse = type.substr(7, 5) + "To" + type.substr(0, 5) + type.substr(12);
  std::vector<Input> inputs{g.grad()};
  for (int i = 1; i < g.op().num_inputs(); ++i) inputs.emplace_back(g.input(i));
  Attrs attrs;
  for (const char* name : {"block_size", "data_format"}) {
    if (const Attr* attr = g.op().attrs().find(name)) attrs.set(name, *attr);
  }
  set_shaped(g, 0, create_op(inverse, inputs, attrs).output());
}

/// How patches lie along one axis of an image.
struct PatchAxis {
  PatchAxis(const Attrs& attrs, int axis, int64_t length) {
    const auto setting = [&](const char* name) {
      const auto& sizes = attrs.get<Integers>(name);
      require(sizes.size() == 4 && sizes[0] == 1 && sizes[3] == 1 && sizes[axis] > 0,
              "{} must be [1, rows, columns, 1], all positive", name);
      return sizes[axis];
    };
    taps = setting("ksizes");
    stride = setting("strides");
    rate = setting("rates");
    if (length == kUnknown) return;
    const int64_t span = add_dims(multiply_dims(taps - 1, rate), 1);
    const bool is_padded = attrs.get<std::string>("padding") == "SAME";
    require(is_padded || span - 1 <= length, "a patch of {} does not fit a side of {}", span,
            length);
    count = add_dims(is_padded ? length : length - span + 1, stride - 1) / stride;
    if (is_padded) before = std::max<int64_t>((count - 1) * stride - length + span, 0) / 2;
  }

  int64_t taps = 0;
  int64_t stride = 0;
  int64_t rate = 0;
  int64_t count = kUnknown;
  int64_t before = 0;
};

void patches_shape(ShapeContext& c) {
  const Shape image = with_rank(c.input(0), 4, "the images");
  const PatchAxis rows(c.attrs(), 1, image[1]);
  const PatchAxis columns(c.attrs(), 2, image[2]);
  const int64_t depth = multiply_dims(multiply_dims(rows.taps, columns.taps), image[3]);
  c.set_output({image[0], rows.count, columns.count, depth});
}

void patches_kernel(KernelContext& c) {
  const Shape& image = c.input(0).shape();
  const PatchAxis down(c.attrs(), 1, image[1]);
  const PatchAxis across(c.attrs(), 2, image[2]);
  Tensor& out = c.allocate();
  const auto pixel = static_cast<int64_t>(image[3] * size_of(out.dtype()));
  const int64_t run = across.taps * pixel;
  const int64_t line = across.count * down.taps * run;
  const auto copy_row = [&](const char* from, char* to) {
    for (int64_t i = 0; i < across.count; ++i, to += down.taps * run) {
      const int64_t left = i * across.stride - across.before;
      if (from != nullptr && across.rate == 1 && left >= 0 && left + across.taps <= image[2]) {
        std::memcpy(to, from + left * pixel, run);
        continue;
      }
      for (int64_t tap = 0; tap < across.taps; ++tap) {
        const int64_t x = left + tap * across.rate;
        if (from != nullptr && x >= 0 && x < image[2]) {
          std::memcpy(to + tap * pixel, from + x * pixel, pixel);
        } else {
          std::memset(to + tap * pixel, 0, pixel);
        }
      }
    }
  };
  parallel_for(
      image[0] * down.count, 0.1 * static_cast<double>(line), [&](int64_t first, int64_t last) {
        const auto* in = static_cast<const char*>(c.input(0).raw());
        for (int64_t row = first; row < last; ++row) {
          for (int64_t tap = 0; tap < down.taps; ++tap) {
            const int64_t y = row % down.count * down.stride - down.before + tap * down.rate;
            const bool is_inside = y >= 0 && y < image[1];
            copy_row(
                is_inside ? in + (row / down.count * image[1] + y) * image[2] * pixel : nullptr,
                static_cast<char*>(out.raw()) + row * line + tap * run);
          }
        }
      });
}

/// Takes patches of the pixels' numbers, counted from 1, to find where each gradient belongs.
void patches_gradient(GradientContext& g) {
  const Output sizes = shape(g.input(0));
  const Output plane = call("ConcatV2", {{part_of(sizes, 0, 3), constant({1})}, 0});
  const Output count = call("Prod", {plane, 0});
  Attrs attrs = g.op().attrs();
  attrs.set("T", int32);
  const Output sources =
      call("ExtractImagePatches", {reshape(range(1, count + 1), plane)}, attrs) - 1;
  const Output pixels =
      reshape(g.grad(), call("ConcatV2", {{shape(sources), part_of(sizes, 3, 4)}, 0}));
  set_shaped(g, 0, reshape(call("UnsortedSegmentSum", {pixels, sources, count}), sizes));
}

}  // namespace

void register_block_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view inputs, ShapeRule rule,
                       Kernel kernel) {
    ops.add(type, fmt::format("(input: T{}, T: type) -> output: T", inputs))
        .shape(rule)
        .kernel(kernel)
        .gradient(inverse_gradient);
  };
  add("SpaceToBatchND",
      ", block_shape: Tblock_shape, paddings: Tpaddings; Tblock_shape: index = int32,"
      " Tpaddings: index = int32",
      batch_shape<true>, batch_kernel<true>);
  add("BatchToSpaceND",
      ", block_shape: Tblock_shape, crops: Tcrops; Tblock_shape: index = int32,"
      " Tcrops: index = int32",
      batch_shape<false>, batch_kernel<false>);
  add("SpaceToBatch", ", paddings: Tpaddings; Tpaddings: index = int32, block_size: int",
      batch_shape<true>, batch_kernel<true>);
  add("BatchToSpace", ", crops: Tidx; Tidx: index = int32, block_size: int", batch_shape<false>,
      batch_kernel<false>);
  const char* depth = "; block_size: int, data_format: 'NHWC'|'NCHW' = 'NHWC'";
  add("SpaceToDepth", depth, depth_shape<true>, depth_kernel<true>);
  add("DepthToSpace", depth, depth_shape<false>, depth_kernel<false>);
  ops.add(
         "ExtractImagePatches(images: T; ksizes: list(int), strides: list(int), rates: list(int),"
         " T: real, padding: 'SAME'|'VALID') -> patches: T")
      .shape(patches_shape)
      .kernel(patches_kernel)
      .gradient(patches_gradient);
}

}  // namespace suiro
