// The state of a random node, which has the attrs `seed` and `seed2`.
#pragma once

#include <cstdint>
#include <memory>

#include "graph/kernel_context.h"
#include "kernels/philox.h"

namespace suiro {

/// Reserves the next `blocks` of the node's stream.
kernels::Philox take_blocks(KernelContext& c, std::uint64_t blocks);

/// Tables that the node keeps beside its stream, made on first use.
const Resource& distribution_of(KernelContext& c, FunctionRef<std::shared_ptr<Resource>()> make);

}  // namespace suiro
