#pragma once

#include <cstdint>

#include "suiro/tensor.h"

namespace suiro {

/// How many numbers Range gives for three scalars of one type. Throws if they make no range.
std::int64_t range_size(const Tensor& start, const Tensor& limit, const Tensor& delta);

}  // namespace suiro
