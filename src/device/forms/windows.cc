#include "device/forms/windows.h"

#include "ops/nn/image_window.h"
#include "ops/nn/volume_window.h"

namespace suiro::device {
namespace {

using kernels::WindowAxis;

Shape sizes_of(const std::vector<WindowAxis>& axes, std::int64_t WindowAxis::*size) {
  Shape shape;
  for (const WindowAxis& axis : axes) shape.push_back(axis.*size);
  return shape;
}

}  // namespace

Windows::Windows(const FormContext& c, const Shape& input, const Shape& taps) : batch(input[0]) {
  if (input.rank() == 5) {
    const VolumeAxes all = volume_axes(c.attrs(), input, taps);
    axes.assign(all.begin(), all.end());
    channels = input[4];
    return;
  }
  const WindowAttrs attrs(c.attrs());
  const kernels::Window window = attrs.window(attrs.arrange(input.dims()), {taps[0], taps[1]});
  axes = {window.y, window.x};
  channels = window.channels;
  has_channels_first = attrs.has_channels_first();
}

Array Windows::channels_last(const Array& x) const {
  return has_channels_first ? permute(x, {0, 2, 3, 1}) : x;
}
Array Windows::as_given(const Array& x) const {
  return has_channels_first ? permute(x, {0, 3, 1, 2}) : x;
}

std::int64_t Windows::taps() const { return sizes_of(axes, &WindowAxis::taps).size(); }
std::int64_t Windows::inputs() const { return input_shape(1).size(); }
std::int64_t Windows::outputs() const { return output_shape(1).size(); }

Shape Windows::input_shape(std::int64_t depth) const {
  return Shape{batch}.concat(sizes_of(axes, &WindowAxis::input)).concat({depth});
}

Shape Windows::output_shape(std::int64_t depth) const {
  return Shape{batch}.concat(sizes_of(axes, &WindowAxis::output)).concat({depth});
}

Array Windows::pixels_under_taps(Computation& owner) const {
  const Shape shape = sizes_of(axes, &WindowAxis::taps).concat(output_shape(1));
  const auto count = static_cast<int>(axes.size());
  const auto along = [&](int axis) {
    return coordinate(owner, shape, axis, position_dtype(inputs()));
  };
  Array pixel = along(count);
  Array is_inside = literal(owner, Tensor::scalar(true));
  for (int i = 0; i < count; ++i) {
    const Array at =
        along(count + 1 + i) * axes[i].stride + along(i) * axes[i].dilation - axes[i].padding;
    is_inside = is_inside & (at >= 0) & (at < axes[i].input);
    pixel = pixel * axes[i].input + at;
  }
  return choose(is_inside, pixel, -1).as({taps(), outputs(), 1});
}

Array Windows::patches(const Array& x, const Operand& padding) const {
  return take_pixels(x, pixels_under_taps(*x.owner), padding);
}

Windows::Holders Windows::holders(Computation& owner) const {
  // With no dilation, only every stride-th tap can meet a given pixel.
  Shape candidates;
  for (const WindowAxis& axis : axes) {
    candidates.push_back(axis.dilation == 1 ? (axis.taps + axis.stride - 1) / axis.stride
                                            : axis.taps);
  }
  const Shape shape = candidates.concat(input_shape(1));
  const auto count = static_cast<int>(axes.size());
  const auto along = [&](int axis) {
    return coordinate(owner, shape, axis, position_dtype(inputs() + outputs()));
  };
  Array output = along(count);
  Array whole_tap = Operand(0).beside(output);
  Array is_held = literal(owner, Tensor::scalar(true));
  for (int i = 0; i < count; ++i) {
    const WindowAxis& axis = axes[i];
    const Array padded = along(count + 1 + i) + axis.padding;
    const Array tap = axis.dilation == 1 ? along(i) * axis.stride + padded % axis.stride : along(i);
    const Array start = padded - tap * axis.dilation;
    const Array own = start / axis.stride;
    is_held = is_held & (tap < axis.taps) & (start >= 0) & equals(start % axis.stride, 0) &
              (own < axis.output);
    output = output * axis.output + own;
    whole_tap = whole_tap * axis.taps + tap;
  }
  const Shape flat = {candidates.size(), inputs(), 1};
  return {choose(is_held, output, -1).as(flat),
          broadcast(choose(is_held, whole_tap, 0), shape).as(flat)};
}

Array take_pixels(const Array& x, const Array& pixels, const Operand& otherwise) {
  const Array wide = convert(pixels, position_dtype(x.size()));
  return gather(x, wide * x.dim(-1) + coordinate(*x.owner, {x.dim(-1)}, 0, wide.dtype()),
                otherwise);
}

}  // namespace suiro::device
