// Finding the places of values among sorted boundaries.
#include <algorithm>

#include "ops/op.h"

namespace suiro {
namespace {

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
    std::transform(values.data<T>(), values.data<T>() + values.size(), buckets, [&](T value) {
      const auto above = std::upper_bound(boundaries.begin(), boundaries.end(), value);
      return static_cast<std::int32_t>(above - boundaries.begin());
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
  const DType wide = is_floating(c.input(0).dtype()) ? float64 : int64;
  const Tensor sorted = c.input(0).cast(wide);
  const Tensor values = c.input(1).cast(wide);
  Tensor places(int64, values.shape());
  dispatch<double, std::int64_t>(wide, [&]<class T>() {
    for (std::int64_t i = 0; i < values.size(); ++i) {
      const T* first = sorted.data<T>() + i / values.dim(1) * sorted.dim(1);
      const T* last = first + sorted.dim(1);
      const T value = values.data<T>()[i];
      places.data<std::int64_t>()[i] =
          (kUpper ? std::upper_bound(first, last, value) : std::lower_bound(first, last, value)) -
          first;
    }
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
