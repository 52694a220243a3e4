#include "suiro/gpu.h"

namespace suiro {

std::vector<Gpu> list_gpus() { return {}; }
GpuCounters gpu_counters() { return {}; }

}  // namespace suiro
