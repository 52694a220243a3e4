#include "compile/optimize.h"

namespace suiro {

Program optimize(Program program, std::span<const Shape> feed_shapes) {
  for (std::size_t i = 0; i < feed_shapes.size(); ++i) {
    program.values[program.feeds[i]].shape = feed_shapes[i];
  }
  return program;
}

}  // namespace suiro
