// TensorFlow 1 ignores the `dilations` of a depthwise convolution, so no exported node has any.
#pragma once

#include "formats/proto/graph.pb.h"

namespace suiro::io {

/// If the last node of `graph` is a dilated depthwise convolution or a gradient of one, replaces it
/// with nodes that put zeros between the filter's taps instead. The last of them has its name.
/// `is_in_flow` says that it is in a branch or a loop.
void spell_out_dilation(proto::GraphDef& graph, bool is_in_flow);

}  // namespace suiro::io
