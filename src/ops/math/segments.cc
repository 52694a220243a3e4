// Reducing groups of rows.
#include "ops/math/segments.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "kernels/broadcast.h"
#include "kernels/segments.h"
#include "ops/array/array_op.h"

namespace suiro {
namespace {

using kernels::Elementwise;

/// The least or greatest finite value of a real type.
Tensor extreme(DType dtype, bool is_least) {
  if (is_floating(dtype)) {
    constexpr double kLargestHalf = 65504;
    const double most = dtype == float16   ? kLargestHalf
                        : dtype == float32 ? std::numeric_limits<float>::max()
                                           : std::numeric_limits<double>::max();
    return Tensor::scalar(is_least ? -most : most).cast(dtype);
  }
  const std::uint64_t most =
      ~std::uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned(dtype) ? 0 : 1));
  return Tensor::scalar(is_least ? ~most : most).cast(dtype);
}

/// Unless `starts_infinite`, maxima and minima start from a finite value, which empty segments
/// keep.
void start_folds(Elementwise fold, DType result_type, Tensor& out, bool starts_infinite) {
  if (kernels::span_kernel(fold, out.dtype()).function == nullptr) {
    fail(Code::kUnimplemented, "{} is not supported", result_type);
  }

  if (fold == Elementwise::kAdd) {
    fill_with_zeros(out);
  } else if (starts_infinite && fold != Elementwise::kMul && is_floating(result_type)) {
    const double infinity = std::numeric_limits<double>::infinity();
    fill_with(
        Tensor::scalar(fold == Elementwise::kMaximum ? -infinity : infinity).cast(out.dtype()),
        out);
  } else {
    const Tensor neutral = fold == Elementwise::kMul
                               ? Tensor::scalar(1)
                               : extreme(result_type, fold == Elementwise::kMaximum);
    fill_with(neutral.cast(out.dtype()), out);
  }
}

void fold_rows(Elementwise fold, const Tensor& data, std::span<const std::int64_t> ids,
               int leading_axes, DType result_type, Tensor& out) {
  if (out.size() == 0) return;
  start_folds(fold, result_type, out, false);
  const std::int64_t width = size_from(out.shape(), leading_axes);
  kernels::fold_segments(fold, out.dtype(), data.cast(out.dtype()).raw(), ids, width,
                         out.size() / width, out.raw());
}

void unsorted_shape(ShapeContext& c) {
  const std::optional<std::int64_t> count = scalar_input(c, 2, "num_segments");
  require(count.value_or(0) >= 0, "num_segments is {}, but must not be negative",
          count.value_or(0));
  const Shape row = row_shape(c.input(0), c.input(1));
  if (row.has_rank()) c.set_output(Shape{count.value_or(kUnknown)}.concat(row));
}

template <Elementwise kFold>
void unsorted_kernel(KernelContext& c) {
  const RowNumbers ids(c.input(1), c.output_shape()[0], "segment_ids", true);
  set_folded_rows(c, kFold, c.input(0), ids.span(), c.output_shape());
}

void sorted_shape(ShapeContext& c) {
  require_min_rank(c.input(0), 1, "the data");
  const Shape row = row_shape(c.input(0), with_rank(c.input(1), 1, "segment_ids"));
  if (row.has_rank()) c.set_output(Shape{kUnknown}.concat(row));
}

/// For each segment up to the last, where its rows end.
Tensor segment_ends(const Tensor& segment_ids) {
  const RowNumbers numbers(segment_ids, std::numeric_limits<std::int64_t>::max(), "segment_ids");
  const std::span<const std::int64_t> ids = numbers.span();
  const auto require_sorted = [&] {
    const auto descent = std::is_sorted_until(ids.begin(), ids.end());
    if (descent == ids.end()) return;
    fail("segment_ids must be sorted, but {} follows {}; use an unsorted_segment op", *descent,
         descent[-1]);
  };
  const std::int64_t last = ids.empty() ? -1 : ids.back();
  if (last >= std::ssize(ids)) require_sorted();
  Tensor result = Tensor::zeros(int64, {last + 1});
  auto* ends = result.data<std::int64_t>();
  std::int64_t previous = 0;
  std::int64_t row = 0;
  for (const std::int64_t id : ids) {
    if (id < previous || id > last) require_sorted();
    ends[previous = id] = ++row;
  }
  std::partial_sum(ends, ends + last + 1, ends, [](auto a, auto b) { return std::max(a, b); });
  return result;
}

/// Segments that no row names are 0, or 1 for a product.
template <Elementwise kFold, bool kAverages = false>
void sorted_kernel(KernelContext& c) {
  Tensor counts = segment_ends(c.input(1));
  const std::span ends(counts.data<std::int64_t>(), counts.size());
  Tensor out(kernels::computing_dtype(c.output_dtype()),
             with_dim(c.input(0).shape(), 0, counts.size()));
  if (out.size() == 0) return c.set_output(0, out.cast(c.output_dtype()));
  const std::int64_t width = out.size() / counts.size();
  start_folds(kFold, c.output_dtype(), out, true);
  kernels::fold_runs(kFold, out.dtype(), c.input(0).cast(out.dtype()).raw(), ends, width,
                     out.raw());

  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  if (kFold == Elementwise::kMaximum || kFold == Elementwise::kMinimum) {
    const auto row_bytes = width * static_cast<std::int64_t>(size_of(out.dtype()));
    char* row = static_cast<char*>(out.raw());
    for (const std::int64_t count : ends) {
      if (count == 0) std::memset(row, 0, row_bytes);
      row += row_bytes;
    }
  } else if (kAverages) {
    for (std::int64_t& count : ends) count = std::max<std::int64_t>(count, 1);
    Tensor rows = out.reshaped({counts.size(), width});
    kernels::apply_elementwise(Elementwise::kDiv, rows,
                               counts.reshaped({counts.size(), 1}).cast(out.dtype()), rows);
  }
  c.set_output(0, out.cast(c.output_dtype()));
}

/// For each row of the data, its segment's row of `segments`, or zeros if its id is negative.
Output spread(GradientContext& g, Output segments) {
  const Output ids = g.input(1);
  if (g.op().num_inputs() == 2) return gather(segments, ids);
  const Output zero_row = zeros(concat({{1}, part_of(shape(segments), 1)}, 0), segments.dtype());
  return gather(concat({zero_row, segments}, 0), call("Maximum", {ids + 1, 0}));
}

/// Sums `rows`, which are shaped as the data is, by the same segments.
Output segment_sums(GradientContext& g, Output rows) {
  if (g.op().num_inputs() == 2) return call("SegmentSum", {rows, g.input(1)});
  return call("UnsortedSegmentSum", {rows, g.input(1), g.input(2)});
}

void segment_sum_gradient(GradientContext& g) { set_shaped(g, 0, spread(g, g.grad())); }

void segment_mean_gradient(GradientContext& g) {
  const Output counts = segment_sums(g, ones_like(g.input(0)));
  set_shaped(g, 0, spread(g, g.grad()) / spread(g, counts));
}

/// Elements that tie share the gradient equally.
void extreme_gradient(GradientContext& g) {
  const Output chosen =
      cast(call("Equal", {g.input(0), spread(g, g.output())}), g.input(0).dtype());
  const Output shares = g.grad() / call("Maximum", {segment_sums(g, chosen), 1});
  set_shaped(g, 0, chosen * spread(g, shares));
}

/// Each element gets the product of the others in its segment, found without dividing by zero.
void segment_product_gradient(GradientContext& g) {
  const Output is_zero = cast(call("Equal", {g.input(0), 0}), g.input(0).dtype());
  const Output factors = g.input(0) + is_zero;
  const Output products = g.op().num_inputs() == 2
                              ? call("SegmentProd", {factors, g.input(1)})
                              : call("UnsortedSegmentProd", {factors, g.input(1), g.input(2)});
  const Output has_no_other_zero = call("Equal", {spread(g, segment_sums(g, is_zero)), is_zero});
  set_shaped(g, 0,
             spread(g, g.grad() * products) / factors * cast(has_no_other_zero, factors.dtype()));
}

}  // namespace

void set_folded_rows(KernelContext& c, Elementwise fold, const Tensor& data,
                     std::span<const std::int64_t> ids, const Shape& shape, int leading_axes) {
  const DType dtype = c.output_dtype();
  const DType wide = dtype == DType::kBool ? int32 : kernels::computing_dtype(dtype);
  if (wide == dtype) return fold_rows(fold, data, ids, leading_axes, dtype, c.allocate(0, shape));
  Tensor out(wide, shape);
  fold_rows(fold, data, ids, leading_axes, dtype, out);
  c.set_output(0, out.cast(dtype));
}

void register_segment_ops(Registry& ops) {
  const auto add_unsorted = [&](std::string_view type, std::string_view types) -> OpDef& {
    return ops
        .add(fmt::format("{}(data: T, segment_ids: Tindices, num_segments: Tnumsegments; T: {},"
                         " Tindices: index, Tnumsegments: index = int32) -> output: T",
                         type, types))
        .shape(unsorted_shape);
  };
  add_unsorted("UnsortedSegmentSum", "number")
      .kernel(unsorted_kernel<Elementwise::kAdd>)
      .gradient(segment_sum_gradient)
      .exported("unsorted_segment_sum");
  add_unsorted("UnsortedSegmentProd", "number")
      .kernel(unsorted_kernel<Elementwise::kMul>)
      .gradient(segment_product_gradient)
      .exported("unsorted_segment_prod");
  add_unsorted("UnsortedSegmentMax", "real")
      .kernel(unsorted_kernel<Elementwise::kMaximum>)
      .gradient(extreme_gradient)
      .exported("unsorted_segment_max");
  add_unsorted("UnsortedSegmentMin", "real")
      .kernel(unsorted_kernel<Elementwise::kMinimum>)
      .gradient(extreme_gradient)
      .exported("unsorted_segment_min");

  const auto add_sorted = [&](std::string_view type, std::string_view types) -> OpDef& {
    return ops
        .add(fmt::format("{}(data: T, segment_ids: Tindices; T: {}, Tindices: index) -> output: T",
                         type, types))
        .shape(sorted_shape);
  };
  add_sorted("SegmentSum", "number")
      .kernel(sorted_kernel<Elementwise::kAdd>)
      .gradient(segment_sum_gradient)
      .exported("segment_sum");
  add_sorted("SegmentMean", "number")
      .kernel(sorted_kernel<Elementwise::kAdd, true>)
      .gradient(segment_mean_gradient)
      .exported("segment_mean");
  add_sorted("SegmentProd", "number")
      .kernel(sorted_kernel<Elementwise::kMul>)
      .gradient(segment_product_gradient)
      .exported("segment_prod");
  add_sorted("SegmentMax", "real")
      .kernel(sorted_kernel<Elementwise::kMaximum>)
      .gradient(extreme_gradient)
      .exported("segment_max");
  add_sorted("SegmentMin", "real")
      .kernel(sorted_kernel<Elementwise::kMinimum>)
      .gradient(extreme_gradient)
      .exported("segment_min");
}

}  // namespace suiro
