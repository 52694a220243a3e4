// Calling a template for the C++ type of a DType:
//
//   dispatch<float, double>(x.dtype(), [&]<class T>() { ... x.data<T>() ... });
//
// Each type is another instantiation to compile, so list few: widen half and small integers with
// Tensor::cast, and move data by element size.
#pragma once

#include <cstdint>

#include "core/fail.h"
#include "suiro/dtype.h"

namespace suiro {

/// Throws kUnimplemented for a type that is not listed.
template <class... Types, class Function>
void dispatch(DType dtype, Function&& function) {
  const bool found =
      ((dtype == dtype_of<Types>() && (function.template operator()<Types>(), true)) || ...);
  if (!found) fail(Code::kUnimplemented, "{} is not supported here", dtype);
}

}  // namespace suiro
