// Kernels' text, as shared objects for the host.
#pragma once

#include "kernel_abi.h"
#include "stand_in.h"

namespace suiro::cuda::stand_in {

struct LoadedProgram {
  void* library;
  stand_in_abi::State* state;
  Options options;
};

/// Takes what compile() gave. Throws a Fault if it is anything else.
LoadedProgram load_program(const void* image);
/// Null if the program has no such kernel.
const stand_in_abi::Entry* find_entry(const LoadedProgram& program, const std::string& kernel);

}  // namespace suiro::cuda::stand_in
