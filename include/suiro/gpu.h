// NVIDIA GPUs. docs/gpu.md says when they are used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace suiro {

struct Gpu {
  std::string name;
  /// The compute capability.
  int major = 0;
  int minor = 0;
  std::size_t memory_bytes = 0;
  std::string pci_bus_id;
};

/// The cards that suiro may use, as CUDA_VISIBLE_DEVICES numbers them. It makes no context on any.
std::vector<Gpu> list_gpus();

/// How a GPU multiplies float32 matrices and convolves float32 images. Sums are always float32.
enum class GpuPrecision : std::uint8_t {
  kFloat32,
  kTensorFloat32,  ///< Operands are rounded to 11 bits.
  kMixed,          ///< Operands are rounded to bfloat16.
};

struct GpuOptions {
  /// The places in list_gpus() of /gpu:0, /gpu:1 and so on. By default all, or an MPI rank's own.
  std::optional<std::vector<int>> visible = {};
  /// The share of a card's memory that the process may hold, or 0 for all. Memory is always taken
  /// only as it is needed.
  double memory_fraction = 0;
  GpuPrecision precision = GpuPrecision::kFloat32;
  /// Prints each node's device to the standard error when a run is first planned.
  bool log_placement = false;
};

/// What the process has asked of all its GPUs so far.
struct GpuCounters {
  std::int64_t kernels = 0;        ///< suiro's own, within graphs too.
  std::int64_t library_calls = 0;  ///< Products and convolutions, within graphs too.
  std::int64_t graph_launches = 0;
  std::int64_t uploads = 0;
  std::int64_t uploaded_bytes = 0;
  std::int64_t downloads = 0;
  std::int64_t downloaded_bytes = 0;
  std::int64_t compilations = 0;  ///< Of a stretch of a run, for one set of shapes.
  std::int64_t bytes_held = 0;    ///< Now.
};

GpuCounters gpu_counters();

}  // namespace suiro

#pragma GCC visibility pop
