// Building convolutions and pooling.
#include "core/fail.h"
#include "ops/nn/nn_functions.h"
#include "suiro/array.h"
#include "suiro/scope.h"

namespace suiro {
namespace {

using Integers = std::vector<std::int64_t>;

Integers for_each_axis(Size2D size, DataFormat format) {
  return format == DataFormat::kChannelsFirst ? Integers{1, 1, size.height, size.width}
                                              : Integers{1, size.height, size.width, 1};
}

Attrs window_attrs(Size2D strides, Padding padding, DataFormat format) {
  return {{"strides", for_each_axis(strides, format)},
          {"padding", padding == Padding::kSame ? "SAME" : "VALID"},
          {"data_format", attr_of(format)}};
}

Attrs attrs_of(const ConvOptions& options) {
  Attrs attrs = window_attrs(options.strides, options.padding, options.format);
  attrs.set("dilations", for_each_axis(options.dilations, options.format));
  return attrs;
}

Attrs attrs_of(Size2D window, const PoolOptions& options) {
  Attrs attrs = window_attrs(options.strides.value_or(window), options.padding, options.format);
  attrs.set("ksize", for_each_axis(window, options.format));
  return attrs;
}

int height_axis(const Attrs& attrs) {
  return attrs.get<std::string>("data_format") == "NCHW" ? 2 : 1;
}

Output depthwise(Output x, Output filter, const Attrs& attrs, const Name& name) {
  // Nothing reads these two nodes. TensorFlow adds them, and later seeds depend on the count.
  shape(filter);
  const auto& dilations = attrs.get<Integers>("dilations");
  const std::size_t first = height_axis(attrs);
  if (dilations.size() == 4)
    convert(Integers{dilations[first], dilations[first + 1]}, {}, "dilation_rate");
  return call("DepthwiseConv2dNative", {x, filter}, attrs, name);
}

}  // namespace

Output conv2d(const Input& x, const Input& filter, const ConvOptions& options, const Name& name) {
  return call("Conv2D", {x, filter}, attrs_of(options), name);
}

Output conv1d_with_attrs(const Input& x, const Input& filter, const Attrs& attrs,
                         const Name& name) {
  const OpScope scope(name, "conv1d", {x, filter});
  const int axis = height_axis(attrs);
  const Output images = call("ExpandDims", {x, axis});
  const Output result =
      call("Conv2D", {images, call("ExpandDims", {filter, 0})}, attrs, scope.name());
  return call("Squeeze", {result}, {{"squeeze_dims", Integers{axis}}});
}

Output conv1d(const Input& x, const Input& filter, const ConvOptions& options, const Name& name) {
  ConvOptions flat = options;
  flat.strides.height = flat.dilations.height = 1;
  return conv1d_with_attrs(x, filter, attrs_of(flat), name);
}

Output conv2d_transpose(const Input& x, const Input& filter, const Input& shape,
                        const ConvOptions& options, const Name& name) {
  return call("Conv2DBackpropInput", {shape, filter, x}, attrs_of(options),
              name.value_or("conv2d_transpose"));
}

Output depthwise_conv2d_with_attrs(const Input& x, const Input& filter, const Attrs& attrs,
                                   const Name& name) {
  const OpScope scope(name, "depthwise", {x, filter});
  const Output images = convert(x, {}, "tensor_in");
  return depthwise(images, convert(filter, images.dtype(), "filter_in"), attrs, scope.name());
}

Output depthwise_conv2d(const Input& x, const Input& filter, const ConvOptions& options,
                        const Name& name) {
  return depthwise_conv2d_with_attrs(x, filter, attrs_of(options), name);
}

Output separable_conv2d_with_attrs(const Input& x, const Input& depthwise_filter,
                                   const Input& pointwise_filter, const Attrs& attrs,
                                   const Name& name) {
  const OpScope scope(name, "separable_conv2d", {x, depthwise_filter, pointwise_filter});
  const Output images = convert(x, {}, "tensor_in");
  const Output first = convert(depthwise_filter, images.dtype(), "depthwise_filter");
  const Output second = convert(pointwise_filter, images.dtype(), "pointwise_filter");
  if (!second.shape().is_compatible_with({1, 1, kUnknown, kUnknown})) {
    fail(Code::kBadValue, "the pointwise filter has shape {}, but must be [1, 1, in, out]",
         second.shape());
  }
  const Attrs pointwise = {{"strides", Integers{1, 1, 1, 1}},
                           {"padding", "VALID"},
                           {"data_format", attrs.at("data_format")}};
  return call("Conv2D", {depthwise(images, first, attrs, "depthwise"), second}, pointwise,
              scope.name());
}

Output separable_conv2d(const Input& x, const Input& depthwise_filter,
                        const Input& pointwise_filter, const ConvOptions& options,
                        const Name& name) {
  return separable_conv2d_with_attrs(x, depthwise_filter, pointwise_filter, attrs_of(options),
                                     name);
}

Output max_pool(const Input& x, Size2D window, const PoolOptions& options, const Name& name) {
  return call("MaxPool", {x}, attrs_of(window, options), name);
}

Output avg_pool(const Input& x, Size2D window, const PoolOptions& options, const Name& name) {
  return call("AvgPool", {x}, attrs_of(window, options), name);
}

}  // namespace suiro
