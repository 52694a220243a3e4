#pragma once

#include <memory>

#include "device/backend.h"
#include "library.h"

namespace suiro::cuda {

/// Comes when the driver is started. From then on a forked child cannot use it.
void watch_for_forks();
void refuse_forked_child();

/// `device` is the driver's number for the card, and `architecture` is 90 for capability 9.0.
std::unique_ptr<device::Backend> open_card(const Installation& installation, int device,
                                           int architecture);

}  // namespace suiro::cuda
