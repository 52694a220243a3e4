// What the ops that resample images share.
#pragma once

#include "ops/array/array_op.h"

namespace suiro {

inline bool is_set(const Attrs& attrs, std::string_view name) {
  const Attr* flag = attrs.find(name);
  return flag != nullptr && flag->as<bool>();
}

/// The shape of the images in input 0, with the height and width in input `size_input`.
inline Shape resized_shape(const ShapeContext& c, int size_input) {
  Shape shape = with_rank(c.input(0), 4, "the images");
  const IntegerInput size(c, size_input, "the size");
  require(dims_compatible(size.size(), 2), "the size {} must be a height and a width",
          size.to_string());
  for (const int i : {0, 1}) {
    require(size[i].value_or(1) > 0 && shape[i + 1] != 0, "cannot resize images of shape {} to {}",
            c.input(0), size.to_string());
    shape[i + 1] = size[i].value_or(kUnknown);
  }
  return shape;
}

/// Checks that inputs `first` and the next are boxes and a number for each, and counts them.
inline std::int64_t box_count(const ShapeContext& c, int first) {
  const std::int64_t count = with_rank(c.input(first + 1), 1, c.op().inputs[first + 1].name)[0];
  require(c.input(first).is_compatible_with({count, 4}), "the boxes have shape {}, not {}",
          c.input(first), Shape{count, 4});
  return known_dim(count, c.input(first).dim(0));
}

}  // namespace suiro
