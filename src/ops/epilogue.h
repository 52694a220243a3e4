// Products and convolutions can add a bias and apply an activation as they store their results. The
// optimiser asks for that with a third input and an attr, which no node of a graph has.
#pragma once

#include "graph/kernel_context.h"
#include "kernels/epilogue.h"

namespace suiro {

/// The trait of an op of two inputs whose kernel applies epilogue_of(), for float and double.
struct TakesEpilogue {};

/// The trait of an op whose kernel applies activation_of() to output 0, for float and double.
struct TakesActivation {};

inline constexpr std::string_view kActivationAttr = "_activation";

inline kernels::Activation activation_of(const KernelContext& c) {
  const Attr* activation = c.attrs().find(kActivationAttr);
  return activation == nullptr ? kernels::Activation::kNone
                               : static_cast<kernels::Activation>(activation->as<std::int64_t>());
}

template <class T>
kernels::Epilogue<T> epilogue_of(const KernelContext& c) {
  if (c.num_inputs() < 3 || c.input(2).dtype() == DType::kResource) return {};
  return {c.input(2).data<T>(), activation_of(c)};
}

}  // namespace suiro
