// Writing groups as CUDA C++. Offsets, scalars and the outermost size are arguments, so the layers
// of a network, the steps of a loop and most batch sizes share their kernels.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/fusion/schedule.h"

namespace suiro::device {

inline constexpr std::size_t kMaxKernelWords = 480;

/// An argument: `value`, plus the address of `buffer` if there is one.
struct Word {
  BufferId buffer = kNone;
  std::uint64_t value = 0;
};

/// The code for one group, which is no library call.
struct Sweep {
  /// One for each word.
  std::vector<std::string> parameter_types;
  std::vector<Word> words;
  std::string body;
  std::int64_t blocks = 0;
};

Sweep write_sweep(const Computation& computation, const Schedule& schedule, const Group& group);

/// One launch of sweeps that do not depend on one another.
struct KernelLaunch {
  KernelText text;
  std::vector<Word> words;
  std::uint32_t blocks = 0;
};

KernelLaunch write_kernel(std::span<const Sweep> sweeps);

}  // namespace suiro::device
