// Ops that reduce or scan along axes.
#include <algorithm>
#include <limits>

#include "kernels/broadcast.h"
#include "kernels/reduce.h"
#include "ops/math/reduction_gradients.h"
#include "ops/op.h"
#include "suiro/math.h"

namespace suiro {
namespace {

using kernels::AxisView;
using kernels::Reduction;

/// `shape` with size 1 along each of `axes`.
Shape collapsed_shape(Shape shape, const Tensor& axes) {
  for (std::int64_t i = 0; i < axes.size(); ++i) {
    shape[normalize_axis(integer_at(axes, i), shape.rank())] = 1;
  }
  return shape;
}

void reduction_shape(ShapeContext& c) {
  require(c.input(1).rank() <= 1, "the axes must be a scalar or a vector, but have shape {}",
          c.input(1));
  const Shape& input = c.input(0);
  if (!input.has_rank()) return;
  const bool keep_dims = c.attr<bool>("keep_dims");
  const Tensor* axes = c.value(1);
  if (axes == nullptr) {
    if (keep_dims) c.set_output(Shape::unknown(input.rank()));
    return;
  }
  if (keep_dims) return c.set_output(collapsed_shape(input, *axes));
  const Shape marks = collapsed_shape(Shape::unknown(input.rank()), *axes);
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (marks[axis] == kUnknown) shape.push_back(input[axis]);
  }
  c.set_output(std::move(shape));
}

/// `shape` with the axes in [first, last) as the middle one.
AxisView view_of(const Shape& shape, int first, int last) {
  AxisView view{1, 1, 1};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    (axis < first ? view.outer : axis < last ? view.length : view.inner) *= shape[axis];
  }
  return view;
}

/// Reduces `x`, which is not empty, to `out`, which has the size of `target`: one pass for each run
/// of neighbouring axes, the innermost first.
void reduce_to(Reduction reduction, const Tensor& x, const Shape& target, Tensor& out) {
  Shape shape = x.shape();
  int last = shape.rank();
  while (last > 0 && shape[last - 1] == target[last - 1]) --last;
  int first = last;
  while (first > 0 && target[first - 1] == 1) --first;
  const AxisView view = view_of(shape, first, last);
  if (view.outer * view.inner == out.size()) {
    return kernels::reduce(reduction, x.dtype(), x.raw(), view, out.raw());
  }
  for (int axis = first; axis < last; ++axis) shape[axis] = 1;
  Tensor partial(x.dtype(), shape);
  kernels::reduce(reduction, x.dtype(), x.raw(), view, partial.raw());
  reduce_to(reduction == Reduction::kSumOfSquares ? Reduction::kSum : reduction, partial, target,
            out);
}

/// The result of reducing no elements.
Tensor neutral_element(Reduction reduction, DType dtype) {
  if (reduction == Reduction::kProduct) return Tensor::scalar(1).cast(dtype);
  if (reduction != Reduction::kMax && reduction != Reduction::kMin) return Tensor::zeros(dtype, {});
  const bool is_min = reduction == Reduction::kMin;
  if (dtype == DType::kBool) return Tensor::scalar(is_min);
  if (is_floating(dtype)) {
    return Tensor::scalar((is_min ? 1 : -1) * std::numeric_limits<double>::infinity()).cast(dtype);
  }
  const std::uint64_t greatest =
      ~std::uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned(dtype) ? 0 : 1));
  return Tensor::scalar(is_min ? greatest : ~greatest).cast(dtype);
}

void fill_output(KernelContext& c, const Tensor& value) {
  Tensor& out = c.allocate();
  for (std::int64_t i = 0; i < out.size(); ++i) copy_elements(value, 0, out, i, 1);
}

/// Calls `compute(x, out)` for input 0 and the output, both as type `wide`.
void compute_as(KernelContext& c, DType wide, FunctionRef<void(const Tensor&, Tensor&)> compute) {
  if (wide == c.output_dtype()) return compute(c.input(0), c.allocate());
  Tensor result(wide, c.output_shape());
  compute(c.input(0).cast(wide), result);
  c.set_output(0, result.cast(c.output_dtype()));
}

void reduce_input(KernelContext& c, Reduction reduction, const Tensor& x, Tensor& out) {
  reduce_to(reduction, x, collapsed_shape(x.shape(), c.input(1)), out);
}

void reduction_kernel(KernelContext& c) {
  const Reduction reduction = *c.op().trait<Reduction>();
  const DType dtype = c.output_dtype();
  if (c.input(0).size() == c.output_shape().size()) return reshape_kernel(c);
  if (c.input(0).size() == 0) return fill_output(c, neutral_element(reduction, dtype));
  compute_as(c, kernels::computing_dtype(dtype),
             [&](const Tensor& x, Tensor& out) { reduce_input(c, reduction, x, out); });
}

void divide_by_count(Tensor& sums, std::int64_t count) {
  // The usual type needs no allocation.
  const auto as_float = static_cast<float>(count);
  const Tensor divisor = sums.dtype() == float32 ? Tensor::borrow(float32, {}, &as_float)
                                                 : Tensor::scalar(count).cast(sums.dtype());
  kernels::apply_elementwise(kernels::Elementwise::kDiv, sums, divisor, sums);
}

void mean_kernel(KernelContext& c) {
  const DType dtype = c.output_dtype();
  if (c.input(0).size() == c.output_shape().size()) return reshape_kernel(c);
  if (c.input(0).size() == 0) {
    const double mean = is_integer(dtype) ? 0 : std::numeric_limits<double>::quiet_NaN();
    return fill_output(c, Tensor::scalar(mean).cast(dtype));
  }
  const DType wide = is_integer(dtype) && dtype != uint64 ? int64 : kernels::computing_dtype(dtype);
  compute_as(c, wide, [&](const Tensor& x, Tensor& out) {
    reduce_input(c, Reduction::kSum, x, out);
    divide_by_count(out, x.size() / out.size());
  });
}

void euclidean_norm_kernel(KernelContext& c) {
  if (c.input(0).size() == 0) return fill_output(c, Tensor::zeros(c.output_dtype(), {}));
  compute_as(c, kernels::computing_dtype(c.output_dtype()), [&](const Tensor& x, Tensor& out) {
    reduce_input(c, Reduction::kSumOfSquares, x, out);
    kernels::apply_elementwise(kernels::Elementwise::kSqrt, out, out);
  });
}

void l2_loss_kernel(KernelContext& c) {
  if (c.input(0).size() == 0) return fill_output(c, Tensor::zeros(c.output_dtype(), {}));
  compute_as(c, kernels::computing_dtype(c.output_dtype()), [](const Tensor& x, Tensor& out) {
    kernels::reduce(Reduction::kSumOfSquares, x.dtype(), x.raw(), {1, x.size(), 1}, out.raw());
    divide_by_count(out, 2);
  });
}

/// The one axis that input 1 names, if it and the rank are known.
std::optional<int> single_axis(const ShapeContext& c) {
  const auto axis = c.integer(1);
  if (!axis || !c.input(0).has_rank()) return std::nullopt;
  return normalize_axis(*axis, c.input(0).rank());
}

AxisView view_along_axis(const KernelContext& c) {
  const int axis = normalize_axis(integer_at(c.input(1)), c.input(0).rank());
  return view_of(c.input(0).shape(), axis, axis + 1);
}

void arg_reduction_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  with_rank(c.input(1), 0, "the axis");
  const auto axis = single_axis(c);
  if (!axis) {
    require_min_rank(input, 1, "the input");
    if (input.has_rank()) c.set_output(Shape::unknown(input.rank() - 1));
    return;
  }
  c.set_output(input.slice(0, *axis).concat(input.slice(*axis + 1, input.rank())));
}

void arg_reduction_kernel(KernelContext& c) {
  const AxisView view = view_along_axis(c);
  require(view.length > 0, "there is no element to choose along axis {} of shape {}",
          integer_at(c.input(1)), c.input(0).shape());
  const Tensor x = c.input(0).cast(kernels::computing_dtype(c.input(0).dtype()));
  const auto find = [&](Tensor& positions) {
    kernels::arg_reduce(*c.op().trait<Reduction>(), x.dtype(), x.raw(), view,
                        positions.data<std::int64_t>());
  };
  if (c.output_dtype() == int64) return find(c.allocate());
  require(view.length <= std::numeric_limits<std::int32_t>::max(),
          "positions along an axis of size {} do not fit int32; ask for int64", view.length);
  Tensor positions(int64, c.output_shape());
  find(positions);
  c.set_output(0, positions.cast(int32));
}

void scan_shape(ShapeContext& c) {
  with_rank(c.input(1), 0, "the axis");
  single_axis(c);
  unchanged_shape(c);
}

void scan_kernel(KernelContext& c) {
  compute_as(c, kernels::computing_dtype(c.output_dtype()), [&](const Tensor& x, Tensor& out) {
    kernels::scan(*c.op().trait<Reduction>(), x.dtype(), x.raw(), view_along_axis(c),
                  c.attr<bool>("exclusive"), c.attr<bool>("reverse"), out.raw());
  });
}

}  // namespace

void register_reduction_ops(Registry& ops) {
  const auto add = [&](std::string_view type, std::string_view types) -> OpDef& {
    const auto signature = fmt::format(
        "(input: T, reduction_indices: Tidx; keep_dims: bool = false, T: {}, Tidx: index = int32)"
        " -> output: T",
        types);
    return ops.add(type, signature).shape(reduction_shape).kernel(reduction_kernel);
  };
  add("Sum", "number").with_trait(Reduction::kSum).gradient(sum_gradient);
  add("Prod", "number").with_trait(Reduction::kProduct).gradient(product_gradient);
  add("Max", "real").with_trait(Reduction::kMax).gradient(extremum_gradient);
  add("Min", "real").with_trait(Reduction::kMin).gradient(extremum_gradient);
  add("Mean", "number").kernel(mean_kernel).gradient(mean_gradient);
  add("EuclideanNorm", "floating").kernel(euclidean_norm_kernel).gradient(euclidean_norm_gradient);

  const auto add_logical = [&](std::string_view type, Reduction reduction) {
    ops.add(type,
            "(input: bool, reduction_indices: Tidx; keep_dims: bool = false, Tidx: index = int32)"
            " -> output: bool")
        .with_trait(reduction)
        .shape(reduction_shape)
        .kernel(reduction_kernel)
        .no_gradient();
  };
  add_logical("All", Reduction::kMin);
  add_logical("Any", Reduction::kMax);

  const auto add_arg = [&](std::string_view type, Reduction reduction) {
    ops.add(type,
            "(input: T, dimension: Tidx; T: real, Tidx: index = int32, output_type: index = int64)"
            " -> output: output_type")
        .with_trait(reduction)
        .shape(arg_reduction_shape)
        .kernel(arg_reduction_kernel)
        .no_gradient();
  };
  add_arg("ArgMax", Reduction::kMax);
  add_arg("ArgMin", Reduction::kMin);

  const auto add_scan = [&](std::string_view type, Reduction reduction) -> OpDef& {
    return ops
        .add(type,
             "(x: T, axis: Tidx; exclusive: bool = false, reverse: bool = false, T: number,"
             " Tidx: index = int32) -> out: T")
        .with_trait(reduction)
        .shape(scan_shape)
        .kernel(scan_kernel);
  };
  add_scan("Cumsum", Reduction::kSum).gradient(cumsum_gradient).exported("cumsum");
  add_scan("Cumprod", Reduction::kProduct).gradient(cumprod_gradient).exported("cumprod");

  ops.add("L2Loss(t: T; T: floating) -> output: T")
      .shape(scalar_shape)
      .kernel(l2_loss_kernel)
      .gradient([](GradientContext& g) { g.set(0, g.input(0) * g.grad()); })
      .exported("l2_loss");
}

}  // namespace suiro
