// Kernels' text to code that the driver loads.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/backend.h"
#include "library.h"

namespace suiro::cuda {

/// Some kernels, compiled together.
struct Image {
  std::vector<std::string> names;
  std::string code;
};

inline constexpr int kOldestArchitecture = 75;

/// In a program's text, this and the kernel's name in quotes come before each kernel.
inline constexpr std::string_view kKernelMark = "\n#line 1 ";

/// All but a kernel's name that decides its code. It does not load NVRTC.
std::string compiler_identity(const std::filesystem::path& nvrtc, int architecture);

/// In rising order; 90 stands for compute capability 9.0.
std::vector<int> architectures_of(const Nvrtc& nvrtc);

/// Shares the kernels among programs, and those among threads.
std::vector<Image> compile(const Nvrtc& nvrtc, int architecture, std::string_view prelude,
                           std::span<const device::KernelText* const> kernels);

}  // namespace suiro::cuda
