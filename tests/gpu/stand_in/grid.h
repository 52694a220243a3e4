// Runs a kernel's blocks and threads.
#pragma once

#include "kernel_abi.h"
#include "programs.h"

namespace suiro::cuda::stand_in {

/// Throws a Fault if the kernel would fault on a card, or its threads part ways at a barrier or a
/// shuffle. One kernel runs at a time in the process.
void run_grid(const LoadedProgram& program, const stand_in_abi::Entry& entry,
              stand_in_abi::Dim3 blocks, unsigned threads, void* const* parameters);

/// While one lasts, a kernel's faults are caught.
class FaultHandlers {
 public:
  FaultHandlers();
  FaultHandlers(const FaultHandlers&) = delete;
  ~FaultHandlers();
};

}  // namespace suiro::cuda::stand_in
