// Finds and loads NVIDIA's libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>

#include "api.h"
#include "cudnn_api.h"
#include "suiro/error.h"

namespace suiro::cuda {

template <class... Parts>
[[noreturn]] void fail(Code code, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(code, message.str());
}

/// The file of the first of `sonames` that the process has loaded, or else that is in the first
/// folder to have any: those of LD_LIBRARY_PATH, NVIDIA's Python packages, then the system's. Only
/// a library that is in none of the usual folders has to be loaded to be found.
std::optional<std::filesystem::path> find_library(std::span<const std::string> sonames);

/// Is never unloaded. Throws kUnavailable if the file or a symbol is missing.
class Library {
 public:
  explicit Library(const std::filesystem::path& file);

  void* symbol(const char* name) const;

 private:
  std::filesystem::path file_;
  void* handle_;
};

#define SUIRO_BIND_CALL(name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = reinterpret_cast<decltype(name)>(symbol(#name));

struct Driver : Library {
  using Library::Library;
  SUIRO_DRIVER_CALLS(SUIRO_BIND_CALL)

  std::string name_of(Status status) const;
  /// Throws unless the status is success. `action` follows "The GPU failed to".
  void check(Status status, const char* action) const;
};

struct Nvrtc : Library {
  explicit Nvrtc(const std::filesystem::path& file);
  SUIRO_NVRTC_CALLS(SUIRO_BIND_CALL)

  /// NVRTC opens this library of its own by name alone, which fails outside the loader's path.
  static void load_builtins_beside(const std::filesystem::path& file);
};

struct Blas : Library {
  using Library::Library;
  SUIRO_BLAS_CALLS(SUIRO_BIND_CALL)
};

struct Dnn : Library {
  using Library::Library;
  SUIRO_DNN_CALLS(SUIRO_BIND_CALL)
};

/// A started driver, and libraries that it can run.
struct Installation {
  Driver driver;
  /// The newest major version of CUDA that the driver runs.
  int cuda_major;
  std::filesystem::path nvrtc;
  std::filesystem::path blas;
};

/// The command that installs the libraries for a driver, in backquotes.
const char* install_command(int cuda_major);

}  // namespace suiro::cuda
