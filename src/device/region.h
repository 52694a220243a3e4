// A region is a stretch of a run that one card does with no help from the host. It is compiled for
// each set of shapes that it meets, and then replayed.
#pragma once

#include <memory>
#include <vector>

#include "exec/program.h"
#include "suiro/gpu.h"

namespace suiro::device {

struct RegionSource {
  /// Its feeds are the region's inputs. Its steps have their own ops, and no results.
  Program program;
  /// For each step, whether the card computes it, and not the host while tracing.
  std::vector<bool> is_on_card;
  /// For each input, whether its value, and not just its shape, decides what the card does.
  std::vector<bool> is_key;
  std::vector<ValueId> outputs;
  /// For each output, whether only the host wants it.
  std::vector<bool> is_fetched;
  int card = 0;
  GpuPrecision precision = GpuPrecision::kFloat32;
};

/// The step that runs a region. It lacks the region's inputs and outputs, and takes a handle last.
Step region_step(RegionSource source, Tensor& handle);

/// Steps that copy their one input, if it is there and is not where they put it already.
const OpDef& copy_to_host_op();
/// It has the attr `card`.
const OpDef& copy_to_gpu_op();

}  // namespace suiro::device
