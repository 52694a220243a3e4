#include "kernels.h"

#include <unordered_set>

#include "compiler.h"

namespace suiro::cuda {

Kernels::Kernels(const Installation& installation, int architecture)
    : installation_(installation),
      driver_(installation.driver),
      architecture_(architecture),
      cache_(compiler_identity(installation.nvrtc, architecture)) {}

Kernels::~Kernels() {
  for (Module loaded : modules_) driver_.cuModuleUnload(loaded);
}

std::vector<device::KernelHandle> Kernels::load(std::string_view prelude,
                                                std::span<const device::KernelText> kernels) {
  std::vector<const device::KernelText*> missing;
  std::unordered_set<std::string_view> seen;
  for (const device::KernelText& kernel : kernels) {
    if (functions_.contains(kernel.name) || !seen.insert(kernel.name).second) continue;
    if (Function function = from_disk(kernel.name)) {
      functions_.emplace(kernel.name, function);
    } else {
      missing.push_back(&kernel);
    }
  }
  if (!missing.empty()) {
    const Nvrtc nvrtc(installation_.nvrtc);
    for (const Image& image : compile(nvrtc, architecture_, prelude, missing)) {
      add(image);
      cache_.write(image);
    }
  }
  std::vector<device::KernelHandle> handles;
  for (const device::KernelText& kernel : kernels) handles.push_back(functions_.at(kernel.name));
  return handles;
}

Function Kernels::from_disk(const std::string& name) {
  const std::optional<DiskCache::Checksum> checksum = cache_.find(name);
  if (!checksum) return nullptr;
  if (!read_from_disk_.contains(*checksum)) {
    const std::optional<std::string> code = cache_.read(name, *checksum);
    Module loaded = nullptr;
    if (!code || driver_.cuModuleLoadData(&loaded, code->data()) != CUDA_SUCCESS) return nullptr;
    modules_.push_back(loaded);
    read_from_disk_.emplace(*checksum, loaded);
  }
  Function function = nullptr;
  const Status status =
      driver_.cuModuleGetFunction(&function, read_from_disk_.at(*checksum), name.c_str());
  return status == CUDA_SUCCESS ? function : nullptr;
}

void Kernels::add(const Image& image) {
  Module loaded = nullptr;
  driver_.check(driver_.cuModuleLoadData(&loaded, image.code.data()), "load kernels");
  modules_.push_back(loaded);
  for (const std::string& name : image.names) {
    Function function = nullptr;
    driver_.check(driver_.cuModuleGetFunction(&function, loaded, name.c_str()), "load a kernel");
    functions_.emplace(name, function);
  }
}

}  // namespace suiro::cuda
