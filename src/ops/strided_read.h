#pragma once

#include "graph/kernel_context.h"
#include "kernels/strided_copy.h"

namespace suiro {

/// The trait of an op each of whose outputs is one strided copy from its input `source`. A fused
/// kernel can then read that input directly.
struct StridedRead {
  using Visit = FunctionRef<void(int output, const kernels::StridedCopy& copy)>;

  /// Describes each output in turn. It looks at no more than the source's shape.
  void (*describe)(const KernelContext& c, Visit visit);
  int source = 0;
};

/// The kernel of an op with that trait.
void strided_read_kernel(KernelContext& c);

}  // namespace suiro
