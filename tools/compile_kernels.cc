// Has the real NVRTC, which needs no card, compile each kernel that the stand-in dumped in FOLDER,
// for the oldest and the newest architecture. Kernels in suiro's cache on disk have passed before.
// Usage: compile_kernels [FOLDER]
// With no folder it only says which NVRTC it would use.
#include <dlfcn.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>

#include "compiler.h"
#include "disk_cache.h"

namespace {

namespace fs = std::filesystem;
using namespace suiro;
using namespace suiro::cuda;

/// By prelude, and then by name.
using KernelsByPrelude = std::map<std::string, std::map<std::string, device::KernelText>>;

fs::path find_real_nvrtc() {
  const std::string sonames[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
  const auto file = find_library(sonames);
  if (!file) fail(Code::kUnavailable, "NVRTC was not found. Run `pip install nvidia-cuda-nvrtc`");
  void* library = dlopen(file->c_str(), RTLD_LAZY);
  if (library != nullptr && dlsym(library, "suiro_stand_in") != nullptr) {
    fail(Code::kUnavailable, file->string(), " is the stand-in. Take it out of LD_LIBRARY_PATH");
  }
  return *file;
}

KernelsByPrelude read_dump(const fs::path& folder) {
  KernelsByPrelude all;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != ".cu") continue;
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    const std::string text = bytes.str();
    std::size_t mark = text.find(kKernelMark);
    if (mark == text.npos) fail(Code::kDataLoss, file.string(), " is no program of the plugin's");
    auto& kernels = all[text.substr(0, mark)];
    while (mark != text.npos) {
      const std::size_t name_at = text.find('"', mark) + 1, text_at = text.find('\n', name_at) + 1;
      const std::string name = text.substr(name_at, text.find('"', name_at) - name_at);
      mark = text.find(kKernelMark, text_at);
      kernels[name] = {name, text.substr(text_at, mark - text_at)};
    }
  }
  if (all.empty()) fail(Code::kNotFound, folder.string(), " holds no programs");
  return all;
}

void compile_all(const fs::path& file, const KernelsByPrelude& all) {
  constexpr std::size_t kAtOnce = 1024;
  const Nvrtc nvrtc(file);
  for (const int architecture : {kOldestArchitecture, architectures_of(nvrtc).back()}) {
    DiskCache cache(compiler_identity(file, architecture));
    std::size_t total = 0, compiled = 0;
    for (const auto& [prelude, kernels] : all) {
      std::vector<const device::KernelText*> fresh;
      for (const auto& [name, kernel] : kernels) {
        if (!cache.find(name)) fresh.push_back(&kernel);
      }
      for (std::size_t first = 0; first < fresh.size(); first += kAtOnce) {
        const auto some = std::span(fresh).subspan(first, std::min(kAtOnce, fresh.size() - first));
        for (const Image& image : compile(nvrtc, architecture, prelude, some)) cache.write(image);
      }
      total += kernels.size();
      compiled += fresh.size();
    }
    std::cout << "sm_" << architecture << ": all " << total << " kernels compile ("
              << total - compiled << " were in the cache)" << std::endl;
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const fs::path nvrtc = find_real_nvrtc();
  std::cout << "NVRTC is " << nvrtc.string() << std::endl;
  if (count > 1) compile_all(nvrtc, read_dump(arguments[1]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
