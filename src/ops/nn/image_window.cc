#include "ops/nn/image_window.h"

#include <algorithm>
#include <limits>

#include "core/dispatch.h"
#include "core/parallel.h"
#include "core/shape_math.h"
#include "kernels/gemm.h"

namespace suiro {
namespace {

using std::int64_t;
using Integers = std::vector<int64_t>;

constexpr int64_t kMaxAttr = std::numeric_limits<std::int32_t>::max();

}  // namespace

ImageFormat::ImageFormat(const Attrs& attrs)
    : channels_first_(attrs.get<std::string>("data_format") == "NCHW") {}

ImageSizes ImageFormat::arrange(std::span<const int64_t> v) const {
  return channels_first_ ? ImageSizes{v[0], {v[2], v[3]}, v[1]}
                         : ImageSizes{v[0], {v[1], v[2]}, v[3]};
}

ImageSizes ImageFormat::sizes(const Shape& shape, std::string_view what) const {
  if (!shape.has_rank()) return {kUnknown, {kUnknown, kUnknown}, kUnknown};
  require(
      shape.rank() == 4, "{} has shape {}, but must have rank 4: {}", what, shape,
      channels_first_ ? "[batch, channels, height, width]" : "[batch, height, width, channels]");
  return arrange(shape.dims());
}

Shape ImageFormat::shape(const ImageSizes& s) const {
  return channels_first_ ? Shape{s.batch, s.channels, s.plane[0], s.plane[1]}
                         : Shape{s.batch, s.plane[0], s.plane[1], s.channels};
}

WindowAttrs::WindowAttrs(const Attrs& attrs)
    : ImageFormat(attrs),
      pads_to_same_(attrs.get<std::string>("padding") == "SAME"),
      strides_(positive_sizes(attrs, "strides")) {
  if (attrs.find("dilations") != nullptr) {
    const ImageSizes dilations = positive_sizes(attrs, "dilations");
    require_planar(dilations, "dilations");
    dilations_ = dilations.plane;
  }
  const Attr* found = attrs.find("explicit_paddings");
  if (found == nullptr) return;
  const auto& pads = found->as<Integers>();
  if (attrs.get<std::string>("padding") != "EXPLICIT") {
    require(pads.empty(), "explicit_paddings are given, but padding is not 'EXPLICIT'");
    return;
  }
  const auto in_range = [](int64_t pad) { return pad >= 0 && pad <= kMaxAttr; };
  if (pads.size() != 8 || !std::all_of(pads.begin(), pads.end(), in_range)) {
    fail("the paddings are {}, but must be two for each of 4 axes, from 0 to {}",
         found->to_string(), kMaxAttr);
  }
  const ImageSizes before = arrange(std::array{pads[0], pads[2], pads[4], pads[6]});
  const ImageSizes after = arrange(std::array{pads[1], pads[3], pads[5], pads[7]});
  if (before.batch + after.batch + before.channels + after.channels != 0) {
    fail("the paddings are {}, but the batch and the channels cannot be padded",
         found->to_string());
  }
  before_ = before.plane;
  after_ = after.plane;
}

ImageSizes WindowAttrs::positive_sizes(const Attrs& attrs, std::string_view name) const {
  const auto& values = attrs.get<Integers>(name);
  const auto in_range = [](int64_t value) { return value > 0 && value <= kMaxAttr; };
  if (values.size() != 4 || !std::all_of(values.begin(), values.end(), in_range)) {
    fail("{} is {}, but must be 4 numbers from 1 to {}", name, attrs.at(name).to_string(),
         kMaxAttr);
  }
  return arrange(values);
}

void WindowAttrs::require_planar(const ImageSizes& sizes, std::string_view name) const {
  if (sizes.batch != 1 || sizes.channels != 1) {
    fail("{} is {}, but must be 1 for the batch and for the channels", name, shape(sizes));
  }
}

PlaneSizes WindowAttrs::output(const PlaneSizes& input, const PlaneSizes& taps) const {
  PlaneSizes output = {kUnknown, kUnknown};
  for (int axis = 0; axis < 2; ++axis) {
    const char* extent = axis == 0 ? "height" : "width";
    require(taps[axis] != 0, "the filter's {} is 0", extent);
    const int64_t stride = strides_.plane[axis];
    if (input[axis] == kUnknown) continue;
    if (pads_to_same_) {
      output[axis] = input[axis] / stride + (input[axis] % stride != 0 ? 1 : 0);
    } else if (taps[axis] != kUnknown) {
      const int64_t span = add_dims(multiply_dims(taps[axis] - 1, dilations_[axis]), 1);
      const int64_t padded = add_dims(input[axis], before_[axis] + after_[axis]);
      require(span <= padded,
              "a window of {} {} does not fit in an input of {} {}; use padding 'SAME' or a "
              "smaller window",
              extent, span, extent, padded);
      output[axis] = (padded - span) / stride + 1;
    }
  }
  return output;
}

kernels::Window WindowAttrs::window(const ImageSizes& input, const PlaneSizes& taps) const {
  const PlaneSizes outputs = output(input.plane, taps);
  const auto axis = [&](int i) {
    kernels::WindowAxis result = {input.plane[i],    outputs[i],    taps[i],
                                  strides_.plane[i], dilations_[i], 0};
    result.padding =
        pads_to_same_ ? std::max<int64_t>(result.reach().end - result.input, 0) / 2 : before_[i];
    return result;
  };
  return {input.batch, axis(0), axis(1), input.channels};
}

void transpose_images(DType dtype, const void* in, int64_t batch, int64_t rows, int64_t columns,
                      void* out) {
  const int64_t size = rows * columns;
  dispatch<float, double>(dtype, [&]<class T>() {
    parallel_for(size == 0 ? 0 : batch, 0.3 * static_cast<double>(size),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t n = begin; n < end; ++n) {
                     kernels::transpose_matrix(static_cast<const T*>(in) + n * size, columns, rows,
                                               columns, static_cast<T*>(out) + n * size, rows);
                   }
                 });
  });
}

}  // namespace suiro
