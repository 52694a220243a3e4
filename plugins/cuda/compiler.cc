#include "compiler.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <memory>

namespace suiro::cuda {
namespace {

constexpr std::array kOptions = {"-std=c++20", "--fmad=false", "--ftz=true", "-default-device"};
// Starting a program costs as much as a few kernels, and a warm start loads all of one for any.
constexpr std::size_t kFewestKernels = 6;
constexpr std::size_t kMostKernels = 64;
constexpr std::size_t kMostThreads = 16;

struct Target {
  std::string option;
  /// For a card of a later generation than NVRTC knows, which the driver compiles for.
  bool is_ptx;
};

Target target_for(const Nvrtc& nvrtc, int architecture) {
  const std::vector<int> known = architectures_of(nvrtc);
  const auto later = std::upper_bound(known.begin(), known.end(), architecture);
  if (later == known.begin()) {
    fail(Code::kUnavailable, "This NVRTC no longer compiles for sm_", architecture,
         ". Install an older one");
  }
  const int nearest = *std::prev(later);
  const bool is_ptx = nearest / 10 != architecture / 10;
  return {(is_ptx ? "-arch=compute_" : "-arch=sm_") + std::to_string(nearest), is_ptx};
}

void check(const Nvrtc& nvrtc, Status status, const std::string& log = {}) {
  if (status == NVRTC_SUCCESS) return;
  fail(status == NVRTC_ERROR_OUT_OF_MEMORY ? Code::kResourceExhausted : Code::kInternal,
       "NVRTC failed to compile a GPU kernel (", nvrtc.nvrtcGetErrorString(status), ")\n",
       log.substr(0, 4000).c_str());
}

Image compile_program(const Nvrtc& nvrtc, const Target& target, std::string_view prelude,
                      std::span<const device::KernelText* const> kernels) {
  Image image;
  std::string text(prelude);
  for (const device::KernelText* kernel : kernels) {
    image.names.push_back(kernel->name);
    text.append(kKernelMark).append('"' + kernel->name + "\"\n").append(kernel->text);
  }
  Program program = nullptr;
  check(nvrtc, nvrtc.nvrtcCreateProgram(&program, text.c_str(), "prelude", 0, nullptr, nullptr));
  const std::unique_ptr<Program, Status (*)(Program*)> owner(&program, nvrtc.nvrtcDestroyProgram);
  const auto read = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(nvrtc, get_size(program, &size));
    std::string bytes(size, '\0');
    check(nvrtc, get(program, bytes.data()));
    return bytes;
  };
  std::vector<const char*> options(kOptions.begin(), kOptions.end());
  options.push_back(target.option.c_str());
  const Status status =
      nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS) {
    check(nvrtc, status, read(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  }
  image.code = target.is_ptx ? read(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
                             : read(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
  return image;
}

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : kMostThreads;
}

}  // namespace

std::string compiler_identity(const std::filesystem::path& nvrtc, int architecture) {
  // The file's size and age stand for its version, which only the loaded library could tell.
  std::error_code error;
  std::ostringstream identity;
  identity << architecture << ' ' << std::filesystem::file_size(nvrtc, error) << ' '
           << std::filesystem::last_write_time(nvrtc, error).time_since_epoch().count();
  for (const char* option : kOptions) identity << ' ' << option;
  return identity.str();
}

std::vector<int> architectures_of(const Nvrtc& nvrtc) {
  int count = 0;
  check(nvrtc, nvrtc.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtc, nvrtc.nvrtcGetSupportedArchs(known.data()));
  std::sort(known.begin(), known.end());
  return known;
}

std::vector<Image> compile(const Nvrtc& nvrtc, int architecture, std::string_view prelude,
                           std::span<const device::KernelText* const> kernels) {
  const Target target = target_for(nvrtc, architecture);
  const std::size_t count = kernels.size();
  const std::size_t threads =
      std::clamp<std::size_t>(count / kFewestKernels, 1, std::min(usable_cores(), kMostThreads));
  const std::size_t rounds = (count + threads * kMostKernels - 1) / (threads * kMostKernels);
  std::vector<Image> images(threads * rounds);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < images.size(); i = next++) {
      const std::size_t begin = count * i / images.size(), end = count * (i + 1) / images.size();
      images[i] = compile_program(nvrtc, target, prelude, kernels.subspan(begin, end - begin));
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
  return images;
}

}  // namespace suiro::cuda
