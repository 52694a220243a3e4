// What differs between processors and operating systems.
#pragma once

#include <cstdint>

namespace suiro {

/// The cores that this process may use, given its affinity and its cgroup's quota.
int usable_cores();
/// The same, counting the hardware threads of one core once.
int physical_cores();

/// Tells the processor that this thread is spinning.
void relax_processor();

/// This thread's floating-point control bits.
std::uint64_t float_mode();
void set_float_mode(std::uint64_t mode);
/// `mode` with denormal inputs and results taken as zero.
std::uint64_t flushing_denormals(std::uint64_t mode);

/// A steady clock that is quick to read and good to a few milliseconds.
std::int64_t coarse_milliseconds();
/// The same clock with no lag. A time limit that starts from it cannot end early.
std::int64_t exact_milliseconds();

}  // namespace suiro
