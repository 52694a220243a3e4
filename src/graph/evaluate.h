// Working out an op's results before any run, for the graph builder and the optimiser alike.
#pragma once

#include <span>

#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace suiro {

/// A trait: the op's output is there to be fed, so nothing about its value may be assumed while
/// the graph is built.
struct MeantToBeFed {};

/// A trait: between int32 and int64 the op keeps each element, so what is known of some stays
/// known.
struct KeepsIntegers {};

inline bool has_value(const ValueInfo& info) { return info.value && !info.is_partial; }

/// Whether there is anything for a kernel to do.
inline bool needs_kernel(const OpDef& op, std::span<const ValueInfo> outputs) {
  for (const ValueInfo& output : outputs) {
    if (output.shape.size() != 0) return true;
  }
  return op.effect != Effect::kNone;
}

/// Applies the op's shape rule to `outputs`, whose types are set. Returns whether the rule saw all
/// that it would see in a run, and so need not be applied again then.
bool infer_shapes(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs,
                  std::span<ValueInfo> outputs);

/// After infer_shapes, runs the kernel of an op with no effect to fill in the outputs' values, if
/// the inputs' values are known. Through an op that only moves data, integers that are partly known
/// stay so. A failure leaves the values unknown, for the run to report.
void infer_values(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs,
                  std::span<ValueInfo> outputs);

}  // namespace suiro
