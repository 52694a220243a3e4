#pragma once

#include <map>
#include <memory>

#include "device/backend.h"
#include "library.h"

namespace suiro::cuda {

/// cuDNN, on a stream of the current card.
class Convolutions {
 public:
  Convolutions(const Installation& installation, device::Backend& card, Stream stream);

  std::shared_ptr<device::ConvolutionPlan> plan(const device::Convolution& convolution);

 private:
  device::Backend& card_;
  /// Null if cuDNN is missing.
  const Dnn* dnn_;
  std::shared_ptr<DnnState> handle_;
  std::map<device::Convolution, std::shared_ptr<device::ConvolutionPlan>> plans_;
};

}  // namespace suiro::cuda
