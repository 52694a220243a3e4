// Windows that slide over images or volumes, whose channels come last.
#pragma once

#include <vector>

#include "device/forms.h"
#include "kernels/window.h"

namespace suiro::device {

struct Windows {
  /// `input` is in the op's data format, and `taps` has a size for each axis of a window.
  Windows(const FormContext& c, const Shape& input, const Shape& taps);

  /// To and from the op's data format.
  Array channels_last(const Array& x) const;
  Array as_given(const Array& x) const;

  std::int64_t taps() const;
  std::int64_t inputs() const;   ///< Pixels, of the whole batch.
  std::int64_t outputs() const;  ///< The same.
  Shape input_shape(std::int64_t depth) const;
  Shape output_shape(std::int64_t depth) const;

  /// [taps, outputs, 1]: the input pixel under each tap of each window, or -1 for padding.
  Array pixels_under_taps(Computation& owner) const;
  /// The elements of x there: [taps, outputs, depth].
  Array patches(const Array& x, const Operand& padding) const;

  /// Each is [candidates, inputs, 1]: the windows that may hold each input pixel, and by which tap.
  struct Holders {
    Array output;  ///< -1 if that candidate is none.
    Array tap;
  };
  Holders holders(Computation& owner) const;

  std::int64_t batch = 0;
  std::int64_t channels = 0;
  std::vector<kernels::WindowAxis> axes;
  bool has_channels_first = false;
};

/// The elements of x, whose last axis is its channels, at `pixels`, whose last axis has size 1.
Array take_pixels(const Array& x, const Array& pixels, const Operand& otherwise);

}  // namespace suiro::device
