#include "library.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <vector>

namespace suiro::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value == nullptr ? "" : value);
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::vector<fs::path> library_folders() {
  std::vector<fs::path> folders = folders_in("LD_LIBRARY_PATH");
  std::vector<fs::path> packages = folders_in("SUIRO_NVIDIA_PACKAGES");
  if (Dl_info own; dladdr(reinterpret_cast<void*>(&library_folders), &own) != 0) {
    packages.insert(packages.begin(), fs::path(own.dli_fname).parent_path() / "../nvidia");
  }
  for (const fs::path& package : packages) {
    // CUDA 13's wheels share a folder, and CUDA 12's have one each.
    for (const char* part : {"cu13", "cublas", "cuda_nvrtc", "cudnn"}) {
      folders.push_back(package / part / "lib");
    }
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    for (const fs::path& toolkit : folders_in(variable)) folders.push_back(toolkit / "lib64");
  }
  folders.emplace_back("/usr/local/cuda/lib64");
  return folders;
}

std::optional<fs::path> ask_loader(std::span<const std::string> sonames, int flags) {
  for (const std::string& soname : sonames) {
    void* handle = dlopen(soname.c_str(), RTLD_LAZY | flags);
    link_map* map = nullptr;
    if (handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0) return map->l_name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_library(std::span<const std::string> sonames) {
  // A second copy would be bound to the first one's companions, which may be of another version.
  if (auto loaded = ask_loader(sonames, RTLD_NOLOAD)) return loaded;
  for (const fs::path& folder : library_folders()) {
    for (const std::string& soname : sonames) {
      std::error_code error;
      if (fs::is_regular_file(folder / soname, error)) return fs::absolute(folder / soname, error);
    }
  }
  return ask_loader(sonames, 0);
}

const char* install_command(int cuda_major) {
  return cuda_major == 12 ? "`pip install 'suiro[cuda12]'`" : "`pip install 'suiro[cuda]'`";
}

Library::Library(const fs::path& file) : file_(file), handle_(dlopen(file.c_str(), RTLD_LAZY)) {
  if (handle_ == nullptr) {
    fail(Code::kUnavailable, file.string(), " cannot be loaded (", dlerror(), ")");
  }
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    fail(Code::kUnavailable, file_.string(), " is too old, since it lacks ", name,
         ". Install one for CUDA 12 or later");
  }
  return address;
}

std::string Driver::name_of(Status status) const {
  const char* name = nullptr;
  return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "error " + std::to_string(status);
}

void Driver::check(Status status, const char* action) const {
  if (status == CUDA_SUCCESS) return;
  const std::string what =
      std::string("The GPU failed to ") + action + " (" + name_of(status) + ")";
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      fail(Code::kResourceExhausted, what,
           ". Use a smaller batch, or end other programs on the card; nvidia-smi lists them");
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      fail(Code::kUnavailable, what,
           ". Another process has the card to itself; choose another with CUDA_VISIBLE_DEVICES");
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_LAUNCH_FAILED:
      fail(Code::kInternal, what,
           ". This process cannot use the card again. To run on the CPU, set "
           "CUDA_VISIBLE_DEVICES to nothing");
    default:
      fail(Code::kInternal, what);
  }
}

Nvrtc::Nvrtc(const fs::path& file) : Library(file) { load_builtins_beside(file); }

void Nvrtc::load_builtins_beside(const fs::path& file) {
  const std::string prefix = "libnvrtc-builtins.so" + file.extension().string() + ".";
  std::error_code error;
  for (fs::directory_iterator at(file.parent_path(), error), end; at != end; at.increment(error)) {
    if (at->path().filename().string().starts_with(prefix)) dlopen(at->path().c_str(), RTLD_LAZY);
  }
}

}  // namespace suiro::cuda
