// A region is traced by running it with tensors that stand for nodes of a Computation. Shapes,
// loop counters, stacks and TensorArrays are worked out as in any run, and leave no trace.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "device/card.h"
#include "device/fusion/array.h"
#include "device/product_sums.h"
#include "exec/executor.h"
#include "ops/state/variable_cell.h"

namespace suiro::device {

/// What a run must bring for the buffers of a traced computation.
struct Interface {
  struct Variable {
    VariableCell* cell;
    BufferId buffer;
    /// Unknown while it has no value.
    Shape shape;
    bool had_value;
    bool is_written = false;
  };
  /// Each run takes these many blocks of a node's random stream.
  struct Draw {
    const Step* step;
    std::uint64_t blocks;
    BufferId buffer;
  };

  std::vector<Variable> variables;
  std::vector<Draw> draws;
  std::vector<std::pair<BufferId, Tensor>> constants;
};

/// Thrown when unrolled loops have made a computation too long.
struct TraceTooLong {};

class Tracer final : public Device, public StepObserver {
 public:
  /// `shape_of` gives a variable's shape before the run, which is unknown if it has no value.
  Tracer(Card& card, GpuPrecision precision, std::function<Shape(const VariableCell&)> shape_of);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  /// This thread's.
  static Tracer& current();

  Card& card() const { return card_; }
  GpuPrecision precision() const { return precision_; }
  const Step& step() const { return *step_; }

  Tensor tensor_of(const Array& array);
  /// A tensor in the host's memory becomes a constant.
  Array array_of(const Tensor& tensor);
  /// The sum of two tensors, in the type that arithmetic on them is done in.
  Array sum_of(const Tensor& a, const Tensor& b);

  /// Unknown if it has no value yet.
  Shape variable_shape(VariableCell& cell);
  /// Throws if it has no value.
  Array read(VariableCell& cell);
  BufferId buffer_of(VariableCell& cell);
  void write(VariableCell& cell, const Array& value);
  /// Adds the stores of the variables that were written.
  void store_variables();

  /// The key, the stream and the position of the next `blocks` of the current step's stream.
  Array draw(std::uint64_t blocks);

  void release(detail::Buffer* buffer) noexcept override;
  Tensor download(const Tensor& tensor) override;
  Tensor join(std::span<const Tensor> pieces, const Shape& shape) override;
  Tensor add(const Tensor& a, const Tensor& b) override;

  void before(const Step& step, const KernelContext::Call& call) override;
  void after(const Step& /*step*/, const KernelContext::Call& /*call*/) override {}

  Computation computation;
  Interface interface;

 private:
  Array whole_of(const Tensor& traced);
  std::size_t variable_index(VariableCell& cell);

  Card& card_;
  GpuPrecision precision_;
  std::function<Shape(const VariableCell&)> shape_of_;
  Tracer* outer_;
  ProductSums product_sums_;
  const Step* step_ = nullptr;
  int open_loops_ = 0;
  std::size_t nodes_before_loop_ = 0;
  std::int64_t iterations_ = 0;
  std::map<const VariableCell*, std::size_t> variable_indices_;
  /// One for each of the interface's variables.
  std::vector<std::optional<Array>> values_;
  std::map<std::tuple<const void*, std::int64_t, DType>, NodeId> constants_;
  /// Keeps the addresses in `constants_` from meaning something else.
  std::vector<Tensor> seen_;
};

}  // namespace suiro::device
