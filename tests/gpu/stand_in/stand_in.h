// A stand-in for NVIDIA's driver, NVRTC, cuBLAS and cuDNN, which runs the very same kernel text on
// the CPU. It is stricter than a card: its memory is closed to the host and starts as NaN, queued
// work runs only when it is waited for, and blocks run in shuffled order. README.md lists its
// variables. This header is what its libcuda gives its other libraries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>

#include "api.h"

#pragma GCC visibility push(default)

namespace suiro::cuda::stand_in {

/// SUIRO_STAND_IN_<name>, as a number.
long setting(const std::string& name, long otherwise);

/// Says why on the standard error, since a status alone would leave one guessing.
Status refuse(Status status, const std::string& reason);

/// What queued work throws. It breaks the card for good.
struct Fault {
  Status status;
  std::string reason;
};

using Work = std::function<void()>;

/// Null if the calling thread has none.
Context current_context();
/// 90 for compute capability 9.0.
int architecture();
/// Adds to the stream, or to the graph that it is capturing. The stream's card must be current.
Status enqueue(Stream stream, Work work);
/// Fails, and spoils the capture, if this thread is capturing.
Status forbid_capture();

/// For queued work: throws a Fault unless the bytes lie in one block that its card reaches.
void require_memory(const void* begin, std::size_t bytes, const char* what);

/// What nvrtcGetCUBIN gives.
struct Compiled {
  bool succeeded;
  std::string image_or_log;
};
struct Options {
  int architecture = 0;
  bool is_ptx = false;
  bool fuses = true;
  bool flushes_denormals = false;
};
Compiled compile(const std::string& text, const Options& options);

}  // namespace suiro::cuda::stand_in

#pragma GCC visibility pop

/// Declares an exported call, so that its definition must have the plugin's signature.
#define SUIRO_EXPORT_CALL(name, ...) \
  extern "C" [[gnu::visibility("default")]] std::type_identity_t<__VA_ARGS__> name;
