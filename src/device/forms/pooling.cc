// Max and average pooling, in two and three dimensions.
#include "device/forms/ordering.h"
#include "device/forms/windows.h"

namespace suiro::device {
namespace {

using enum Elementwise;

int first_pooled_axis(const Attrs& attrs) {
  return attrs.get<std::string>("data_format") == "NCHW" ? 2 : 1;
}

bool pools_each_channel(const Step& step, const Program& /*program*/) {
  const auto& sizes = step.attrs.get<std::vector<std::int64_t>>("ksize");
  return sizes.size() >= 4 && (first_pooled_axis(step.attrs) == 2 ? sizes[1] : sizes.back()) == 1;
}

Windows pool_windows(const FormContext& c, const Shape& input) {
  const int first = first_pooled_axis(c.attrs());
  return {c, input,
          Shape(c.attr<std::vector<std::int64_t>>("ksize")).slice(first, first + input.rank() - 2)};
}

void set_images(const FormContext& c, const Windows& windows, const Array& x, const Shape& shape) {
  c.set_output(windows.as_given(x.as(shape)));
}

Array padded_patches(const Windows& windows, const Array& x) {
  return windows.patches(windows.channels_last(x),
                         literal(*x.owner, fold_identity(kMaximum, x.dtype())));
}

/// [1, outputs, channels]: each window's first greatest tap. A NaN is greater than all others.
Array greatest_taps(const Windows& windows, const Array& x) {
  const Array patches = padded_patches(windows, x);
  const Array is_greatest =
      equals(patches, reduce(kMaximum, patches, 0)) | !equals(patches, patches);
  const Array taps = first_where(is_greatest & (windows.pixels_under_taps(*x.owner) >= 0), 0);
  return windows.taps() <= 256 ? convert(taps, uint8) : taps;
}

/// [1, outputs, 1]: how many taps of each window are not padding.
Array tap_counts(const Windows& windows, const Array& like) {
  const Shape shape = windows.output_shape(1);
  Array count = broadcast(literal(*like.owner, Tensor::scalar(1)), shape);
  for (int i = 0; i < std::ssize(windows.axes); ++i) {
    const kernels::WindowAxis& axis = windows.axes[i];
    const Array start = coordinate(*like.owner, shape, i + 1) * axis.stride - axis.padding;
    count = count * (least(start + axis.taps, axis.input) - greatest(start, 0));
  }
  return convert(count, like.dtype()).as({1, windows.outputs(), 1});
}

void max_pool_form(const FormContext& c) {
  const Windows windows = pool_windows(c, c.input_shape(0));
  set_images(c, windows, reduce(kMaximum, padded_patches(windows, c.input(0)), 0),
             windows.output_shape(windows.channels));
}

void max_pool_gradient_form(const FormContext& c) {
  const Windows windows = pool_windows(c, c.input_shape(0));
  const Windows::Holders holders = windows.holders(c.owner());
  const Array chosen = take_pixels(greatest_taps(windows, c.input(0)), holders.output, 0);
  const Array grads = take_pixels(windows.channels_last(c.input(2)), holders.output, 0);
  const Array own = choose(equals(convert(chosen, holders.tap.dtype()), holders.tap), grads, 0);
  set_images(c, windows, reduce(kAdd, own, 0), windows.input_shape(windows.channels));
}

void at_max_form(const FormContext& c) {
  const Windows windows = pool_windows(c, c.input_shape(0));
  const Array values = windows.patches(windows.channels_last(c.input(2)), 0);
  const Array is_chosen = equals(convert(greatest_taps(windows, c.input(0)), int32),
                                 coordinate(c.owner(), values.shape, 0));
  set_images(c, windows, reduce(kAdd, choose(is_chosen, values, 0), 0),
             windows.output_shape(windows.channels));
}

void average_pool_form(const FormContext& c) {
  const Windows windows = pool_windows(c, c.input_shape(0));
  const Array sums = reduce(kAdd, windows.patches(windows.channels_last(c.input(0)), 0), 0);
  set_images(c, windows, sums / tap_counts(windows, sums), windows.output_shape(windows.channels));
}

void average_pool_gradient_form(const FormContext& c) {
  const Windows windows = pool_windows(c, c.output_shape());
  const Array grads =
      windows.channels_last(c.input(1)).as({1, windows.outputs(), windows.channels});
  const Array shares =
      take_pixels(grads / tap_counts(windows, grads), windows.holders(c.owner()).output, 0);
  set_images(c, windows, reduce(kAdd, shares, 0), windows.input_shape(windows.channels));
}

}  // namespace

void add_pooling_forms(Forms& forms) {
  const auto add = [&](const std::string& type, void (*form)(const FormContext&)) -> Form& {
    return forms.add(type, form).only_if(pools_each_channel);
  };
  for (const std::string suffix : {"", "3D"}) {
    add("MaxPool" + suffix, max_pool_form);
    add("MaxPool" + suffix + "Grad", max_pool_gradient_form);
    add("AvgPool" + suffix, average_pool_form);
    add("AvgPool" + suffix + "Grad", average_pool_gradient_form).on_host({0});
  }
  add("MaxPoolGradGrad", at_max_form);
}

}  // namespace suiro::device
