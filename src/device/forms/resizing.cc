// Resizing images, by the CPU's own tables of taps.
#include "device/forms/windows.h"
#include "kernels/resize.h"

namespace suiro::device {
namespace {

using kernels::Resampling;
using kernels::Taps;

/// x is [outer, old size, inner].
Array resample(const FormContext& c, const Array& x, const Taps& taps, bool is_weighted) {
  std::int64_t most = 1;
  for (std::int64_t i = 0; i < taps.new_size; ++i) most = std::max(most, std::ssize(taps.of(i)));
  std::vector<std::int32_t> sources(most * taps.new_size, -1);
  std::vector<float> weights(sources.size());
  for (std::int64_t i = 0; i < taps.new_size; ++i) {
    std::int64_t place = i;
    for (const Taps::Tap& tap : taps.of(i)) {
      sources[place] = static_cast<std::int32_t>(tap.source);
      weights[place] = tap.weight;
      place += taps.new_size;
    }
  }
  const Shape table = {most, 1, taps.new_size, 1};
  const DType dtype = position_dtype(x.size());
  const Array source = convert(c.tracer().array_of(Tensor::of(sources, table)), dtype);
  const Array first = coordinate(c.owner(), {x.dim(0), 1, 1}, 0, dtype) * taps.old_size;
  Array terms = take_pixels(x, choose(source < 0, -1, first + source), 0);
  if (is_weighted)
    terms = terms * convert(c.tracer().array_of(Tensor::of(weights, table)), x.dtype());
  return reduce(Elementwise::kAdd, terms, 0);
}

template <bool kIsGradient>
void resize_form(const FormContext& c) {
  const Resampling method = *c.op().trait<Resampling>();
  const bool is_weighted = method != Resampling::kNearest;
  const Shape& from = c.input_shape(0);
  const Shape& to = c.output_shape();
  const auto taps_along = [&](int axis) {
    const Taps taps(method, (kIsGradient ? to : from)[axis], (kIsGradient ? from : to)[axis],
                    c.flag("align_corners"), c.flag("half_pixel_centers"));
    return kIsGradient ? taps.transposed() : taps;
  };
  const Array x = convert(c.input(0), kernels::computing_dtype(c.kernel().output_dtype()));
  const Array wide =
      resample(c, x.as({from[0] * from[1], from[2], from[3]}), taps_along(2), is_weighted);
  c.set_output(
      resample(c, wide.as({from[0], from[1], to[2] * from[3]}), taps_along(1), is_weighted));
}

}  // namespace

void add_resizing_forms(Forms& forms) {
  for (const char* type :
       {"ResizeNearestNeighbor", "ResizeBilinear", "ResizeBicubic", "ResizeArea"}) {
    forms.add(type, resize_form<false>).on_host({1});
  }
  forms.add("ResizeNearestNeighborGrad", resize_form<true>).on_host({1});
  for (const char* type : {"ResizeBilinearGrad", "ResizeBicubicGrad"})
    forms.add(type, resize_form<true>);
}

}  // namespace suiro::device
