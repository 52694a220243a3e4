// Traits of the ops on stacks and TensorArrays, by which the optimiser follows shapes and constants
// from where they are stored to where they are taken out. Input 0 is always the handle.
#pragma once

#include <cstdint>

namespace suiro {

struct ContainerOp {
  enum class Action : std::uint8_t {
    kCreate,        ///< Output 0 is the handle of a new, empty container.
    kOpenGradient,  ///< Output 0 is the handle of one whose elements have the same shapes.
    kStore,         ///< Stores input `value`.
    kStoreRows,     ///< Stores the rows of input `value`.
    kStorePieces,   ///< Stores parts of input `value`, of any lengths.
    kRead,          ///< Its shape rule takes the held shape for that of the elements.
    kPush,          ///< Stores input `value` on a stack, which matters only if a pop does.
    kPop,           ///< Output 0 is exactly a value that was stored.
  };

  Action action;
  int value = 0;
};

}  // namespace suiro
