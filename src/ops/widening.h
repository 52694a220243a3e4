// Running a kernel in a wider type than its tensors have, as half is computed in float.
#pragma once

#include <utility>
#include <vector>

#include "graph/kernel_context.h"

namespace suiro {

/// A kernel's inputs and outputs as arrays of T, converted where they have another type.
template <class T>
class Operands {
 public:
  explicit Operands(KernelContext& c) : c_(c) {}

  const T* input(int i) {
    const Tensor& tensor = c_.input(i);
    if (tensor.dtype() == kType) return tensor.data<T>();
    converted_.emplace_back(kNoOutput, tensor.cast(kType));
    return converted_.back().second.template data<T>();
  }

  /// With a `reusable` input, the kernel must be able to work in place, and must have asked for
  /// that input and its shape already.
  T* output(int i = 0, int reusable = -1) {
    if (c_.output_dtype(i) == kType) {
      return (reusable < 0 ? c_.allocate(i) : c_.allocate_reusing(i, {reusable}))
          .template data<T>();
    }
    converted_.emplace_back(i, Tensor(kType, c_.output_shape(i)));
    return converted_.back().second.template data<T>();
  }

  /// Calls `body(operands)`, and then sets the outputs that it wrote in the wider type.
  template <class Body>
  static void run(KernelContext& c, const Body& body) {
    Operands operands(c);
    body(operands);
    for (const auto& [index, tensor] : operands.converted_) {
      if (index != kNoOutput) c.set_output(index, tensor.cast(c.output_dtype(index)));
    }
  }

 private:
  static constexpr DType kType = dtype_of<T>();
  static constexpr int kNoOutput = -1;

  KernelContext& c_;
  std::vector<std::pair<int, Tensor>> converted_;
};

/// Calls `body`, a template over Operands<T>, in float where that holds output 0's type exactly,
/// and otherwise in double.
template <class Body>
void compute_in_floats(KernelContext& c, const Body& body) {
  const DType dtype = c.output_dtype();
  if (dtype == float32 || size_of(dtype) < sizeof(float)) {
    Operands<float>::run(c, body);
  } else {
    Operands<double>::run(c, body);
  }
}

}  // namespace suiro
