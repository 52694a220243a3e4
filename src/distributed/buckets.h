#pragma once

#include <string>
#include <vector>

#include "suiro/horovod.h"

namespace suiro::distributed {

/// The attrs of an allreduce node.
Attrs allreduce_attrs(const horovod::AllreduceOptions& options);

/// `options` without their compressor.
horovod::AllreduceOptions uncompressed(horovod::AllreduceOptions options);

/// What a DistributedOptimizer of any kind makes of the gradients of the variables called `names`.
/// With one rank, it adds no node.
std::vector<Gradient> combine_gradients(const std::vector<Gradient>& gradients,
                                        const std::vector<std::string>& names,
                                        const horovod::GroupOptions& options,
                                        const Name& optimizer);

}  // namespace suiro::distributed
