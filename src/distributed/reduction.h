#pragma once

#include "distributed/channel.h"
#include "suiro/horovod.h"

namespace suiro::distributed {

/// Replaces `data`, which nothing else holds, by the combination of every rank's. Each rank
/// combines one share of the elements and the shares are then gathered, so a rank sends as many
/// bytes as in a ring. Unlike MPI_Allreduce, this combines in the order of the ranks whatever the
/// size, and sums float16 in float32.
void reduce_over_ranks(Channel& channel, const horovod::AllreduceOptions& options, Tensor& data);

}  // namespace suiro::distributed
