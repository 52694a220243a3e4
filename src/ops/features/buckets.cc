// Finding the places of values among sorted boundaries.
#include <algorithm>
#include <array>

#include "core/parallel.h"
#include "ops/op.h"

namespace suiro {
namespace {

/// Sets each of `places` to how many of the sorted `bounds` satisfy `precedes(bound, value)`. The
/// searches have no branch to mispredict, and several go side by side.
template <class Bound, class T, class Place, class Precedes>
void find_places(std::span<const Bound> bounds, std::span<const T> values, Place* places,
                 Precedes precedes) {
  constexpr std::size_t kAbreast = 8;
  if (bounds.empty()) return void(std::fill_n(places, values.size(), 0));
  for (std::size_t first = 0; first < values.size(); first += kAbreast) {
    const std::size_t count = std::min(kAbreast, values.size() - first);
    std::array<T, kAbreast> sought{};
    std::copy_n(&values[first], count, sought.begin());
    std::array<std::size_t, kAbreast> low{};
    for (std::size_t left = bounds.size(); left > 1; left -= left / 2) {
      const std::size_t half = left / 2;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kAbreast; ++i) {
        low[i] += half & -static_cast<std::size_t>(precedes(bounds[low[i] + half], sought[i]));
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      places[first + i] = static_cast<Place>(low[i] + precedes(bounds[low[i]], sought[i]));
    }
  }
}

constexpr auto kIsNotAbove = [](auto bound, auto value) { return !(value < bound); };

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
    parallel_for(values.size(), 4, [&](std::int64_t begin, std::int64_t end) {
      find_places(std::span(boundaries), std::span(values.data<T>() + begin, end - begin),
                  buckets + begin, kIsNotAbove);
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
  const DType given = c.input(0).dtype();
  const DType wide = size_of(given) >= 4 ? given : is_floating(given) ? float32 : int32;
  const Tensor sorted = c.input(0).cast(wide);
  const Tensor values = c.input(1).cast(wide);
  const std::int64_t width = values.dim(1);
  Tensor places(int64, values.shape());
  dispatch<float, double, std::int32_t, std::int64_t>(wide, [&]<class T>() {
    const auto precedes = [](T bound, T value) {
      return kUpper ? kIsNotAbove(bound, value) : bound < value;
    };
    parallel_for(values.size(), 10, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin / width; begin < end; begin = ++row * width) {
        const std::int64_t count = std::min(end, (row + 1) * width) - begin;
        find_places(std::span(sorted.data<T>() + row * sorted.dim(1), sorted.dim(1)),
                    std::span(values.data<T>() + begin, count), places.data<std::int64_t>() + begin,
                    precedes);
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
