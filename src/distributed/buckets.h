#pragma once

#include <string>
#include <vector>

#include "suiro/horovod.h"

namespace suiro::distributed {

/// The attrs of an allreduce node.
Attrs allreduce_attrs(const horovod::AllreduceOptions& options);

/// horovod::grouped_allreduce, with a label for each tensor. The ranks must agree on the labels,
/// and errors show them.
std::vector<Gradient> allreduce_in_buckets(const std::vector<Gradient>& tensors,
                                           const std::vector<std::string>& labels,
                                           const horovod::GroupOptions& options, const Name& name);

}  // namespace suiro::distributed
