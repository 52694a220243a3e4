// For a language that makes a moving average's variables in its own way.
#pragma once

#include <memory>

#include "suiro/moving_average.h"
#include "train/slots.h"

namespace suiro::detail {

struct MovingAverageAccess {
  static std::shared_ptr<Slots>& slots(train::ExponentialMovingAverage& averages) {
    return averages.slots_;
  }
};

/// The write that train::assign_moving_average() adds.
Operation write_moving_average(Slots& slots, const Input& variable, const Input& value,
                               const Input& decay, bool zero_debias, const Name& name);

}  // namespace suiro::detail
