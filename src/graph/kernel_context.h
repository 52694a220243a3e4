#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/elements.h"
#include "core/function_ref.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace suiro {

/// Gives a kernel the state that its node keeps in the session.
class NodeState {
 public:
  virtual Resource& get(FunctionRef<std::shared_ptr<Resource>()> make) = 0;

 protected:
  ~NodeState() = default;
};

/// What a kernel sees. Inputs and outputs are numbered with lists flattened. A kernel sets every
/// output, never writes to an input, and may run on several threads at once. The kernel of an op
/// with no effect is not called if all its outputs are empty. Inputs need not be aligned.
class KernelContext {
 public:
  struct Call {
    const OpDef* op = nullptr;
    const Attrs* attrs = nullptr;
    std::span<const Tensor* const> inputs;
    std::span<Tensor* const> outputs;
    const ValueInfo* output_infos = nullptr;
    std::uint64_t dying_inputs = 0;  ///< Bit i: nothing reads input i after this call.
    NodeState* state = nullptr;
  };

  explicit KernelContext(const Call& call) : call_(call) {}

  const OpDef& op() const { return *call_.op; }
  const Attrs& attrs() const { return *call_.attrs; }
  template <class T>
  const T& attr(std::string_view name) const {
    return call_.attrs->get<T>(name);
  }

  int num_inputs() const { return static_cast<int>(call_.inputs.size()); }
  int num_outputs() const { return static_cast<int>(call_.outputs.size()); }
  /// A ref input arrives as a handle, just as a resource does.
  const Tensor& input(int i) const { return *call_.inputs[i]; }
  std::span<const Tensor* const> inputs() const { return call_.inputs; }

  DType output_dtype(int i = 0) const { return call_.output_infos[i].dtype; }
  /// The shape that the rule gave.
  const Shape& output_shape(int i = 0) const { return call_.output_infos[i].shape; }

  /// Makes an output, uninitialised, of the shape that the rule gave. Call it once for each.
  Tensor& allocate(int i = 0) { return allocate(i, output_shape(i)); }
  /// Makes an output of a shape that only the kernel can tell.
  Tensor& allocate(int i, const Shape& shape) {
    Tensor& slot = *call_.outputs[i];
    if (!slot.is_unique() || slot.dtype() != output_dtype(i) || slot.shape() != shape) {
      slot = Tensor(output_dtype(i), shape);
    }
    return slot;
  }
  /// As allocate(i), but takes the memory of one of `candidates`, which are inputs, if it has the
  /// output's type and size and nothing else needs it. The kernel must then work in place.
  Tensor& allocate_reusing(int i, std::initializer_list<int> candidates);
  /// Whether input `i`'s memory could be taken over.
  bool can_reuse(int i) const {
    return i < 64 && (call_.dying_inputs >> i & 1) != 0 && input(i).is_unique();
  }
  /// Sets an output to an existing tensor, such as a view of an input. For a ref output, that is
  /// the handle.
  void set_output(int i, Tensor value) { *call_.outputs[i] = std::move(value); }

  /// The Resource of type T that this node keeps in this session, made on first use by `make`,
  /// which returns a shared_ptr. Only for an op with an effect. T must be thread-safe.
  template <class T, class Make>
  T& node_state(const Make& make) {
    return static_cast<T&>(call_.state->get(make));
  }

 private:
  const Call& call_;
};

/// Output 0 is input 0 under the shape that the rule gave.
void reshape_kernel(KernelContext& c);

}  // namespace suiro
