#pragma once

#include "device/forms.h"

namespace suiro::device {

/// For each coordinate in the last axis of `indices`, its row in an array of `shape` with that many
/// axes flattened. The run fails if one is out of range.
Array checked_coordinates(const FormContext& c, const Array& indices, const Shape& shape);

}  // namespace suiro::device
