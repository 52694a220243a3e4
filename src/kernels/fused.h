// Runs a chain of elementwise functions a tile at a time, so that intermediate results stay in the
// first-level cache. It calls the same span kernels as the separate ops, and gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/convert.h"
#include "kernels/elementwise.h"
#include "kernels/strided_copy.h"

namespace suiro::kernels {

/// Registers are numbered in the order that they are added.
class FusedProgram {
 public:
  static constexpr int kMaxRegisters = 192;

  /// Every register has `size` elements.
  explicit FusedProgram(std::int64_t size) : size_(size) {}

  /// The elements that `reader` would copy from an input to a dense array.
  int load(int input, const StridedCopy& reader, int element_size);
  /// A unary function ignores `y`.
  int apply(const SpanKernel& kernel, int x, int y);
  int convert(Conversion conversion, int x, int result_size);
  int select(int condition, int x, int y);
  /// Makes a register that apply, convert or select gave the next output.
  void store(int result);
  /// Call it once, after the above.
  void finish();

  /// An input whose memory output `output` may take over; -1 if there is none.
  int overwritable_input(int output) const;
  int num_operations() const { return static_cast<int>(operations_.size()); }

  void run(const void* const* inputs, void* const* outputs) const;

 private:
  enum class Access : std::uint8_t {
    kDense,     ///< Read in place.
    kScalar,    ///< One element, which span kernels broadcast themselves.
    kRuns,      ///< Read in place; tiles end where its runs do.
    kPeriodic,  ///< Repeats, so it is written out once and read in place from there.
    kGathered,  ///< Copied for each tile.
  };

  struct Register {
    int element_size = 0;
    int output = -1;
    int last_use = -1;       ///< An operation's index.
    std::size_t buffer = 0;  ///< Its place in the working space, if it needs one.
    bool is_scalar = false;
  };

  struct Load {
    int target;
    int input;
    Access access;
    std::int64_t offset;
    std::vector<StridedCopy::Axis> axes;  ///< Innermost first; never empty.
  };

  struct Operation {
    SpanFunction function;
    Conversion conversion;
    int x;
    int y;
    int result;
    Scalars scalars;
    int condition = -1;  ///< If set, it chooses between x and y.
  };

  int add_register(int element_size);
  void spread_scalar(int index);
  void run_range(const void* const* inputs, void* const* outputs, std::int64_t begin,
                 std::int64_t end, char* space) const;

  std::int64_t size_;
  double nanos_each_ = 0;
  std::size_t space_size_ = 0;
  std::vector<Register> registers_;
  std::vector<Load> loads_;
  std::vector<Operation> operations_;
  std::vector<int> outputs_;
};

}  // namespace suiro::kernels
