// All that the engine asks of an accelerator. A plugin implements it, and shares no code with the
// engine but this header. Failures are thrown as suiro::Error.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "suiro/error.h"
#include "suiro/gpu.h"

namespace suiro::device {

/// A place in a card's memory.
using Address = std::uintptr_t;

/// The types that the libraries multiply. With kTensorFloat32 the elements are float32's, and may
/// be rounded. Results are float64 for kFloat64, and otherwise float32.
enum class Operands : std::uint8_t { kFloat32, kFloat64, kTensorFloat32, kBfloat16 };

/// C = A B for each of a batch of row-major matrices. No size is zero, and all fit an int.
struct Product {
  struct Matrix {
    bool is_transposed = false;
    /// In elements, of the matrix as it is stored. A batch stride may be zero.
    std::int64_t row_stride = 0;
    std::int64_t batch_stride = 0;
  };

  Operands operands = Operands::kFloat32;
  std::int64_t batch = 1;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  Matrix a;
  Matrix b;
  /// C, which is dense, is added to and not replaced.
  bool accumulates = false;
};

/// One pass of a convolution over two or three axes. All three arrays are dense, with channels
/// last: x is [batch, input..., channels], y is [batch, output..., filters], and w is
/// [filters, taps..., channels / groups].
struct Convolution {
  enum class Pass : std::uint8_t { kForward, kToInput, kToFilter };
  /// Tap t of output o reads input `o * stride + t * dilation - before`.
  struct Axis {
    std::int64_t input;
    std::int64_t output;
    std::int64_t taps;
    std::int64_t stride;
    std::int64_t dilation;
    std::int64_t before;
    std::int64_t after;

    friend auto operator<=>(const Axis&, const Axis&) = default;  // NOLINT
  };

  Pass pass = Pass::kForward;
  Operands operands = Operands::kFloat32;
  std::int64_t batch = 0;
  std::int64_t channels = 0;
  std::int64_t filters = 0;
  std::int64_t groups = 1;
  std::vector<Axis> axes;

  friend auto operator<=>(const Convolution&, const Convolution&) = default;  // NOLINT
};

/// A deterministic way to run a Convolution, in which no result depends on a value outside its
/// window.
class ConvolutionPlan {
 public:
  virtual ~ConvolutionPlan() = default;

  virtual std::size_t workspace_bytes() const = 0;
  /// Queues the pass, which writes one of the three arrays. Each is aligned to 16 bytes.
  virtual void run(Address x, Address w, Address y, Address workspace) = 0;
};

/// Queued work that can be queued again at the cost of one launch.
class Recording {
 public:
  virtual ~Recording() = default;

  virtual void replay() = 0;
};

/// CUDA C++ that defines `extern "C" __global__ void NAME(Words<N> words)`. The name is a hash of
/// the text and of the prelude, and so a key for caches.
struct KernelText {
  std::string name;
  std::string text;
};

/// Valid as long as its Backend.
using KernelHandle = void*;

/// One card, with one queue of work. It outlives what it makes; one thread at a time uses them.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Makes this the calling thread's card. Comes before each series of other calls.
  virtual void enter() = 0;

  /// Aligned to 256 bytes; 0 if there is no room. Freeing waits for the queue.
  virtual Address allocate(std::size_t bytes) = 0;
  virtual void free(Address block) = 0;
  /// Host memory that the card reaches directly; null if there is no room.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void free_pinned(void* block) = 0;

  /// These three are queued. Pinned memory is in use until wait(); other host memory may be reused
  /// at once after an upload.
  virtual void upload(Address to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, Address from, std::size_t bytes) = 0;
  virtual void copy(Address to, Address from, std::size_t bytes) = 0;
  virtual void wait() = 0;

  /// Compiles those kernels that are neither loaded nor in the cache on disk, each after `prelude`.
  /// Products are never fused with sums, and denormal floats count as zero.
  virtual std::vector<KernelHandle> load(std::string_view prelude,
                                         std::span<const KernelText> kernels) = 0;
  /// Queues a kernel on a line of blocks. `words` are the bytes of its one parameter.
  virtual void launch(KernelHandle kernel, std::uint32_t blocks, std::uint32_t threads,
                      std::span<const std::uint64_t> words) = 0;

  /// Comes before the first multiply(), outside record().
  virtual void prepare_products() = 0;
  virtual void multiply(const Product& product, Address a, Address b, Address c) = 0;
  /// Null if the library has no fit way, or is missing. Not to be called inside record().
  virtual std::shared_ptr<ConvolutionPlan> plan(const Convolution& convolution) = 0;

  /// Calls `queue`, which may only launch, multiply, convolve and copy, and runs none of that.
  /// Null if it cannot be recorded.
  virtual std::unique_ptr<Recording> record(FunctionRef<void()> queue) = 0;
};

/// What a plugin's `extern "C" Platform* suiro_platform(int version)` gives, unless the version is
/// another than its own. It is never destroyed.
class Platform {
 public:
  static constexpr int kVersion = 1;

  /// Loads the driver and the libraries, but makes no context. Throws kUnavailable, with the cure,
  /// if one is missing or too old. Cards below compute capability 7.5 are left out.
  virtual std::vector<Gpu> list() = 0;
  /// `index` is a place in list().
  virtual std::unique_ptr<Backend> open(int index) = 0;

 protected:
  ~Platform() = default;
};

}  // namespace suiro::device
