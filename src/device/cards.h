// The process's GPUs, and the plugin that drives them.
#pragma once

#include <cstdint>

#include "device/card.h"

namespace suiro::device {

/// What SUIRO_GPU asks for.
enum class GpuUse : std::uint8_t { kNever, kWhereFaster, kAlways };
GpuUse gpu_use();

/// Opens card number `index` of list_gpus(), if it is not open yet.
Card& open_card(int index);
/// Whether this is a forked child of a process that had started the driver.
bool has_lost_gpus();

}  // namespace suiro::device
