// Products and convolutions can add a bias, normalise and apply an activation as they store their
// results. The optimiser asks for that with further inputs and attrs, which no node of a graph has.
#pragma once

#include "graph/kernel_context.h"
#include "kernels/epilogue.h"

namespace suiro {

/// The trait of an op of two inputs whose kernel applies epilogue_of(), for float and double.
struct TakesEpilogue {};

/// The trait of an op whose kernel applies activation_of() to output 0, for float and double.
struct TakesActivation {};

/// The trait of batch normalisation.
struct NormalizesChannels {
  /// Whether a node with these attrs uses the statistics that it is given, along the last axis.
  bool (*applies)(const Attrs& attrs);
  /// Makes an Epilogue's table from such a node's attrs and its inputs after the first.
  const OpDef* tabulate;
};

/// Present if the first of the further inputs is a bias. The next is a normalisation's table.
inline constexpr std::string_view kBiasAttr = "_bias";
inline constexpr std::string_view kActivationAttr = "_activation";

inline kernels::Activation activation_of(const KernelContext& c) {
  const Attr* activation = c.attrs().find(kActivationAttr);
  return activation == nullptr ? kernels::Activation::kNone
                               : static_cast<kernels::Activation>(activation->as<std::int64_t>());
}

template <class T>
kernels::Epilogue<T> epilogue_of(const KernelContext& c) {
  kernels::Epilogue<T> epilogue = {.activation = activation_of(c)};
  for (int i = 2; i < c.num_inputs() && c.input(i).dtype() != DType::kResource; ++i) {
    if (i == 2 && c.attrs().find(kBiasAttr) != nullptr) {
      epilogue.bias = c.input(i).data<T>();
    } else {
      epilogue.normalization = c.input(i).data<T>();
      epilogue.channels = c.input(i).dim(1);
    }
  }
  return epilogue;
}

}  // namespace suiro
