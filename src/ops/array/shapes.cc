// Ops that tell, change or fill a shape, and move no data.
#include <algorithm>

#include "ops/array/array_op.h"
#include "ops/array/shape_reads.h"
#include "ops/plain_traits.h"

namespace suiro {
namespace {

void store_integers(std::span<const std::int64_t> values, Tensor& out) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (out.dtype() == int64) {
      out.data<std::int64_t>()[i] = values[i];
    } else {
      require(std::in_range<std::int32_t>(values[i]),
              "{} does not fit in int32; ask for out_type int64", values[i]);
      out.data<std::int32_t>()[i] = static_cast<std::int32_t>(values[i]);
    }
  }
}

void shape_shape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape& shape = c.input(i);
    c.set_output(i, {shape.has_rank() ? shape.rank() : kUnknown});
    if (shape.has_rank()) c.set_elements(i, shape.dims());
  }
}

void shape_kernel(KernelContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i)
    store_integers(c.input(i).shape().dims(), c.allocate(i));
}

void set_scalar(ShapeContext& c, std::int64_t value) {
  c.set_output({});
  if (value != kUnknown) c.set_elements(0, {&value, 1});
}

void store_scalar(KernelContext& c, std::int64_t value) {
  store_integers({&value, 1}, c.allocate());
}

/// The product of the sizes that are not zero, if all are known.
std::int64_t size_ignoring_zeros(const Shape& shape) {
  std::int64_t size = shape.has_rank() ? 1 : kUnknown;
  for (const std::int64_t dim : shape) size = dim == 0 ? size : multiply_dims(size, dim);
  return size;
}

void reshape_shape(ShapeContext& c) {
  const Shape& from = c.input(0);
  const IntegerInput sizes(c, 1, "the shape");
  if (sizes.size() == kUnknown) return;
  Shape to;
  int open_axis = -1;
  int open_axes = 0;
  int wildcards = 0;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::optional<std::int64_t> size = sizes[axis];
    if (size == -1) ++wildcards;
    if (size.value_or(0) < -1 || wildcards > 1) {
      fail("cannot reshape to {}; only one size may be -1, and none less", sizes.to_string());
    }
    to.push_back(size.value_or(kUnknown));
    if (to[axis] == kUnknown) {
      open_axis = axis;
      ++open_axes;
    }
  }
  if (from.is_known() && open_axes == 1) {
    const Shape rest = with_dim(to, open_axis, 1);
    if (rest.size() != 0) {
      to[open_axis] = from.size() / rest.size();
    } else if (wildcards == 1) {
      // With no elements to count, the sizes other than zero decide.
      to[open_axis] = size_ignoring_zeros(from) / size_ignoring_zeros(rest);
    }
  }
  if (from.is_known() && to.is_known() && from.size() != to.size()) {
    fail("cannot reshape {}, which has {} elements, to {}; the sizes must multiply to that number",
         from, from.size(), sizes.to_string());
  }
  c.set_output(std::move(to));
}

void expand_dims_shape(ShapeContext& c) {
  const Shape& from = c.input(0);
  require(!c.input(1).is_known() || c.input(1).size() == 1,
          "the axis must be one number, but has shape {}", c.input(1));
  const std::optional<std::int64_t> axis = c.integer(1);
  if (!from.has_rank()) return;
  if (!axis) return c.set_output(Shape::unknown(from.rank() + 1));
  const int at = normalize_axis(*axis, from.rank() + 1);
  Shape to = from.slice(0, at);
  to.push_back(1);
  c.set_output(to.concat(from.slice(at, from.rank())));
}

void squeeze_shape(ShapeContext& c) {
  const Shape& from = c.input(0);
  const auto& axes = c.attr<std::vector<std::int64_t>>("squeeze_dims");
  if (!from.has_rank() || (axes.empty() && !from.is_known())) return;
  for (const std::int64_t axis : axes) {
    require(dims_compatible(from[normalize_axis(axis, from.rank())], 1),
            "cannot squeeze axis {} of shape {}, since its size is not 1", axis, from);
  }
  Shape to;
  for (int i = 0; i < from.rank(); ++i) {
    const auto is_this = [&](std::int64_t axis) { return axis == i || axis == i - from.rank(); };
    const bool drops = axes.empty() ? from[i] == 1 : std::any_of(axes.begin(), axes.end(), is_this);
    if (!drops) to.push_back(from[i]);
  }
  c.set_output(std::move(to));
}

void reshape_gradient(GradientContext& g) {
  if (g.needs(0)) set_shaped(g, 0, reshape(g.grad(), shape(g.input(0))));
}

void fill_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the shape");
  with_rank(c.input(1), 0, "the value");
  c.set_output(c.as_shape(0));
}

void ensure_shape(ShapeContext& c) {
  const auto& wanted = c.attr<Shape>("shape");
  require(wanted.is_compatible_with(c.input(0)), "the shape is {}, but {} was promised", c.input(0),
          wanted);
  c.set_output(merge_shapes(c.input(0), wanted));
}

void broadcast_args_shape(ShapeContext& c) {
  const std::int64_t first = with_rank(c.input(0), 1, "the first shape")[0];
  const std::int64_t second = with_rank(c.input(1), 1, "the second shape")[0];
  c.set_output({first == kUnknown || second == kUnknown ? kUnknown : std::max(first, second)});
  const Shape result = broadcast_shapes(c.as_shape(0), c.as_shape(1));
  if (result.has_rank() && first != kUnknown && second != kUnknown)
    c.set_elements(0, result.dims());
}

void broadcast_args_kernel(KernelContext& c) {
  const Shape result = broadcast_shapes(to_integers(c.input(0)), to_integers(c.input(1)));
  store_integers(result.dims(), c.allocate());
}

}  // namespace

void register_shape_ops(Registry& ops) {
  ops.add("Shape(input: T; T: type, out_type: index = int32) -> output: out_type")
      .with_trait(ReadsOnlyShape{})
      .shape(shape_shape)
      .kernel(shape_kernel)
      .no_gradient();
  ops.add("ShapeN(input: N*T; N: int, T: type, out_type: index = int32) -> output: N*out_type")
      .shape(shape_shape)
      .kernel(shape_kernel)
      .no_gradient()
      .exported("shape_n");
  ops.add("Size(input: T; T: type, out_type: index = int32) -> output: out_type")
      .with_trait(ReadsOnlyShape{})
      .shape([](ShapeContext& c) { set_scalar(c, c.input(0).size()); })
      .kernel([](KernelContext& c) { store_scalar(c, c.input(0).size()); })
      .no_gradient();
  ops.add("Rank(input: T; T: type) -> output: int32")
      .with_trait(ReadsOnlyShape{})
      .shape([](ShapeContext& c) { set_scalar(c, c.input(0).rank()); })
      .kernel([](KernelContext& c) { store_scalar(c, c.input(0).rank()); })
      .no_gradient();
  ops.add("BroadcastArgs(s0: T, s1: T; T: index = int32) -> r0: T")
      .shape(broadcast_args_shape)
      .kernel(broadcast_args_kernel)
      .no_gradient()
      .exported("broadcast_dynamic_shape");

  const auto add_reshape = [&](std::string_view signature, ShapeRule rule) -> OpDef& {
    return ops.add(signature)
        .shape(rule)
        .kernel(reshape_kernel)
        .reshapes()
        .gradient(reshape_gradient);
  };
  add_reshape("Reshape(tensor: T, shape: Tshape; T: type, Tshape: index = int32) -> output: T",
              reshape_shape);
  add_reshape("ExpandDims(input: T, dim: Tdim; T: type, Tdim: index = int32) -> output: T",
              expand_dims_shape)
      .exported("expand_dims");
  add_reshape("Squeeze(input: T; T: type, squeeze_dims: list(int) = []) -> output: T",
              squeeze_shape)
      .exported("squeeze");
  ops.add("EnsureShape(input: T; shape: shape, T: type) -> output: T")
      .shape(ensure_shape)
      .kernel(reshape_kernel)
      .gradient([](GradientContext& g) { g.set(0, g.raw_grad()); })
      .exported("ensure_shape");

  ops.add("Fill(dims: index_type, value: T; T: type, index_type: index = int32) -> output: T")
      .shape(fill_shape)
      .kernel([](KernelContext& c) { fill_with(c.input(1), c.allocate()); })
      .moves_data()
      .gradient([](GradientContext& g) {
        if (g.needs(1)) g.set(1, reduce_sum(g.grad()));
      })
      .exported("fill");
  ops.add("ZerosLike(x: T; T: type) -> y: T")
      .shape(unchanged_shape)
      .kernel([](KernelContext& c) { fill_with_zeros(c.allocate_reusing(0, {0})); })
      .with_trait(GivesZeros{})
      .no_gradient();
  ops.add("OnesLike(x: T; T: number|bool) -> y: T")
      .shape(unchanged_shape)
      .kernel([](KernelContext& c) {
        fill_with(Tensor::scalar(1).cast(c.output_dtype()), c.allocate_reusing(0, {0}));
      })
      .no_gradient();
}

}  // namespace suiro
