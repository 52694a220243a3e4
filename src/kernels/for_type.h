#pragma once

#include <type_traits>

namespace suiro::kernels {

/// Chooses between the float and double versions of a function, since Highway 1.0 cannot
/// dispatch a template.
template <class T, class ForFloat, class ForDouble>
auto for_type(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

}  // namespace suiro::kernels
