// For a strided, unevenly padded gradient to the input, cuDNN has only a last resort in float32,
// which took 36 ms on an H200 where the other passes took 0.7 ms. So the surplus padding counts as
// input, and is cut from the result.
#pragma once

#include <memory>

#include "device/backend.h"

namespace suiro::cuda {

/// Any amount that gives as many outputs has the same result. This is the one that cuDNN is told.
std::int64_t padding_after(const device::Convolution::Axis& axis);

/// Null if the convolution is not of that kind, or the card has no plan for the even one.
std::shared_ptr<device::ConvolutionPlan> plan_evenly(device::Backend& card,
                                                     const device::Convolution& convolution);

}  // namespace suiro::cuda
