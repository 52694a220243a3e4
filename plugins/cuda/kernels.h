#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "device/backend.h"
#include "disk_cache.h"
#include "library.h"

namespace suiro::cuda {

/// The kernels that are loaded on the current card.
class Kernels {
 public:
  Kernels(const Installation& installation, int architecture);
  Kernels(const Kernels&) = delete;
  ~Kernels();

  std::vector<device::KernelHandle> load(std::string_view prelude,
                                         std::span<const device::KernelText> kernels);

 private:
  Function from_disk(const std::string& name);
  void add(const Image& image);

  const Installation& installation_;
  const Driver& driver_;
  int architecture_;
  DiskCache cache_;
  std::vector<Module> modules_;
  std::unordered_map<DiskCache::Checksum, Module> read_from_disk_;
  std::unordered_map<std::string, Function> functions_;
};

}  // namespace suiro::cuda
