// Functions of suiro/nn.h in the form that the bindings need.
#pragma once

#include "suiro/nn.h"

namespace suiro {

/// These take the attrs of their convolution's op in place of ConvOptions.
Output conv1d_with_attrs(const Input& x, const Input& filter, const Attrs& attrs, const Name& name);
Output depthwise_conv2d_with_attrs(const Input& x, const Input& filter, const Attrs& attrs,
                                   const Name& name);
Output separable_conv2d_with_attrs(const Input& x, const Input& depthwise_filter,
                                   const Input& pointwise_filter, const Attrs& attrs,
                                   const Name& name);

/// As softmax_cross_entropy_with_logits(), but no gradient reaches the labels.
Output softmax_cross_entropy_with_fixed_labels(const Input& labels, const Input& logits, int axis,
                                               const Name& name);

/// The value of the `data_format` attr.
inline const char* attr_of(DataFormat format) {
  return format == DataFormat::kChannelsFirst ? "NCHW" : "NHWC";
}

}  // namespace suiro
