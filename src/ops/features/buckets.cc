// Finding the places of values among sorted boundaries.
#include <algorithm>

#include "core/parallel.h"
#include "kernels/elementwise.h"
#include "kernels/sort.h"
#include "ops/op.h"

namespace suiro {
namespace {

double search_nanos(std::size_t edges) { return 1.0 + static_cast<double>(std::bit_width(edges)); }

void bucketize_shape(ShapeContext& c) {
  const auto& boundaries = c.attr<std::vector<float>>("boundaries");
  require(std::is_sorted(boundaries.begin(), boundaries.end()), "the boundaries must be sorted");
  c.set_output(c.input(0));
}

void bucketize_kernel(KernelContext& c) {
  const auto& boundaries = c.attr<std::vector<float>>("boundaries");
  // Integers are compared as floats, and doubles as doubles.
  const Tensor& given = c.input(0);
  const Tensor values = given.dtype() == float64 ? given : given.cast(float32);
  auto* buckets = c.allocate().data<std::int32_t>();
  dispatch<float, double>(values.dtype(), [&]<class T>() {
    const std::vector<T> edges(boundaries.begin(), boundaries.end());
    parallel_for(values.size(), search_nanos(edges.size()),
                 [&](std::int64_t first, std::int64_t last) {
                   kernels::find_places<true, T>(edges, values.data<T>() + first, last - first,
                                                 buckets + first);
                 });
  });
}

void bound_shape(ShapeContext& c) {
  const Shape sorted = with_rank(c.input(0), 2, "sorted_inputs");
  const Shape values = with_rank(c.input(1), 2, "values");
  require(dims_compatible(sorted[0], values[0]), "cannot look for values of shape {} in shape {}",
          values, sorted);
  c.set_output({known_dim(sorted[0], values[0]), values[1]});
}

template <bool kUpper>
void bound_kernel(KernelContext& c) {
  const DType wide = kernels::computing_dtype(c.input(0).dtype());
  const Tensor sorted = c.input(0).cast(wide);
  const Tensor values = c.input(1).cast(wide);
  const auto edges = static_cast<std::size_t>(sorted.dim(1));
  const std::int64_t columns = values.dim(1);
  Tensor places(int64, values.shape());
  dispatch<float, double, std::int32_t, std::int64_t>(wide, [&]<class T>() {
    parallel_for(values.size(), search_nanos(edges), [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t count = 0; first < last; first += count) {
        count = std::min(last - first, columns - first % columns);
        kernels::find_places<kUpper, T>({sorted.data<T>() + first / columns * edges, edges},
                                        values.data<T>() + first, count,
                                        places.data<std::int64_t>() + first);
      }
    });
  });
  c.set_output(0, places.cast(c.output_dtype()));
}

}  // namespace

void register_bucket_ops(Registry& ops) {
  ops.add("Bucketize(input: T; T: float32|float64|index, boundaries: list(float)) -> output: int32")
      .shape(bucketize_shape)
      .kernel(bucketize_kernel)
      .no_gradient();
  constexpr std::string_view kOfBounds =
      "(sorted_inputs: T, values: T; T: floating|index|int16|int8|uint16|uint8,"
      " out_type: index = int32) -> output: out_type";
  ops.add("LowerBound", kOfBounds).shape(bound_shape).kernel(bound_kernel<false>).no_gradient();
  ops.add("UpperBound", kOfBounds).shape(bound_shape).kernel(bound_kernel<true>).no_gradient();
}

}  // namespace suiro
