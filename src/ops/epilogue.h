// Products and convolutions can add a bias and apply an activation as they store their results. The
// optimiser asks for that with a third input and an attr, which no node of a graph has.
#pragma once

#include "graph/kernel_context.h"
#include "kernels/epilogue.h"

namespace suiro {

/// The trait of an op of two inputs whose kernel applies epilogue_of(), for float and double.
struct TakesEpilogue {};

inline constexpr std::string_view kActivationAttr = "_activation";

template <class T>
kernels::Epilogue<T> epilogue_of(const KernelContext& c) {
  if (c.num_inputs() < 3 || c.input(2).dtype() == DType::kResource) return {};
  return {c.input(2).data<T>(),
          static_cast<kernels::Activation>(c.attr<std::int64_t>(kActivationAttr))};
}

}  // namespace suiro
