#pragma once

#include <vector>

#include "exec/program.h"
#include "suiro/gpu.h"

namespace suiro::device {

struct PartitionOptions {
  /// The places in list_gpus() of /gpu:0 and so on. There is at least one.
  std::vector<int> cards;
  GpuPrecision precision = GpuPrecision::kFloat32;
  bool logs_placement = false;
  /// Even work that neither comes from a product or a variable nor leads to one goes to a card.
  bool takes_all = false;
  bool unrolls_loops = true;
  bool has_feeds_on_card = false;
};

/// Replaces the steps that cards can do with regions, as few as the host's steps allow, and adds
/// the copies between the two. The program stays good for feeds of any shapes.
void partition(Program& program, const PartitionOptions& options);

/// Prints a step's device as TensorFlow does, unless the step is no node's own.
void log_placement(const Step& step, std::string_view device);

}  // namespace suiro::device
