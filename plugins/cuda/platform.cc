// The plugin's entry: which cards there are, and whether the driver and the libraries fit.
#include <array>
#include <mutex>
#include <optional>

#include "card.h"
#include "compiler.h"
#include "device/backend.h"
#include "library.h"

namespace suiro::cuda {
namespace {

constexpr int kOldestCuda = 12;
constexpr int kNewestCuda = 13;

Driver load_driver() {
  // The driver is the system's, and the loader knows best where that is.
  try {
    return Driver("libcuda.so.1");
  } catch (const Error& error) {
    fail(Code::kUnavailable,
         "suiro needs NVIDIA's driver, version 525 or later, to use a GPU: ", error.what(),
         ", or start the container with --gpus all");
  }
}

/// The library for the newest CUDA that the driver runs.
std::filesystem::path locate(const char* title, const std::string& stem, int cuda_major) {
  std::vector<std::string> fit, too_new;
  for (int major = kNewestCuda; major >= kOldestCuda; --major) {
    (major <= cuda_major ? fit : too_new).push_back(stem + ".so." + std::to_string(major));
  }
  if (auto file = find_library(fit)) return *file;
  const char* install = install_command(cuda_major);
  if (const auto file = find_library(too_new)) {
    fail(Code::kUnavailable, title, " (", file->string(),
         ") is newer than NVIDIA's driver, which runs CUDA ", cuda_major,
         ". Update the driver to version 580 or later, or run ", install);
  }
  fail(Code::kUnavailable, "suiro needs ", title, " (", fit.front(), ") to use a GPU. Run ",
       install, ", or add its folder to LD_LIBRARY_PATH");
}

Gpu describe(const Driver& driver, int device) {
  const auto check = [&](Status status) { driver.check(status, "describe itself"); };
  Gpu gpu;
  std::array<char, 256> text = {};
  check(driver.cuDeviceGetName(text.data(), text.size() - 1, device));
  gpu.name = text.data();
  if (driver.cuDeviceGetPCIBusId(text.data(), text.size() - 1, device) == CUDA_SUCCESS) {
    gpu.pci_bus_id = text.data();
  }
  check(driver.cuDeviceGetAttribute(&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                    device));
  check(driver.cuDeviceGetAttribute(&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                    device));
  check(driver.cuDeviceTotalMem_v2(&gpu.memory_bytes, device));
  return gpu;
}

int architecture_of(const Gpu& gpu) { return gpu.major * 10 + gpu.minor; }

struct Machine {
  std::vector<Gpu> gpus;
  std::vector<int> devices;
  /// Set if there is a card.
  std::optional<Installation> installation;
};

Machine survey() {
  refuse_forked_child();
  const Driver driver = load_driver();
  int version = 0;
  driver.cuDriverGetVersion(&version);
  const Status status = driver.cuInit(0);
  if (status == CUDA_ERROR_NO_DEVICE) return {};
  if (status != CUDA_SUCCESS) {
    fail(Code::kUnavailable, "NVIDIA's driver failed to start (", driver.name_of(status),
         "). See that nvidia-smi works and that CUDA_VISIBLE_DEVICES is right; a driver that was "
         "just updated needs a restart");
  }
  watch_for_forks();
  const int cuda_major = version / 1000;
  if (cuda_major < kOldestCuda) {
    fail(Code::kUnavailable, "NVIDIA's driver runs CUDA ", cuda_major, ".", version % 1000 / 10,
         ", but suiro needs CUDA ", kOldestCuda, ". Update the driver to version 525 or later");
  }
  Machine machine;
  int count = 0;
  driver.check(driver.cuDeviceGetCount(&count), "be counted");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    driver.check(driver.cuDeviceGet(&device, ordinal), "describe itself");
    Gpu gpu = describe(driver, device);
    if (architecture_of(gpu) < kOldestArchitecture) continue;
    machine.gpus.push_back(std::move(gpu));
    machine.devices.push_back(device);
  }
  if (!machine.gpus.empty()) {
    machine.installation = {driver, cuda_major, locate("NVRTC", "libnvrtc", cuda_major),
                            locate("cuBLAS", "libcublas", cuda_major)};
  }
  return machine;
}

class CudaPlatform final : public device::Platform {
 public:
  std::vector<Gpu> list() override { return machine().gpus; }

  std::unique_ptr<device::Backend> open(int index) override {
    const Machine& found = machine();
    if (index < 0 || index >= std::ssize(found.gpus)) {
      fail(Code::kInvalidArgument, "There is no GPU ", index, " among ", found.gpus.size());
    }
    return open_card(*found.installation, found.devices[index], architecture_of(found.gpus[index]));
  }

 private:
  const Machine& machine() {
    const std::scoped_lock lock(mutex_);
    if (!machine_) machine_ = survey();
    return *machine_;
  }

  std::mutex mutex_;
  std::optional<Machine> machine_;
};

}  // namespace
}  // namespace suiro::cuda

extern "C" [[gnu::visibility("default")]] suiro::device::Platform* suiro_platform(int version) {
  static auto* const platform = new suiro::cuda::CudaPlatform;
  return version == suiro::device::Platform::kVersion ? platform : nullptr;
}
