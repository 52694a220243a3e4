// What the ops that update variables share.
#pragma once

#include <cstdint>
#include <span>

#include "core/memory.h"
#include "graph/kernel_context.h"

namespace suiro {

/// Sets the output of an op that took a ref as input 0. Its resource form has no output.
inline void forward_reference(KernelContext& c) {
  if (c.num_outputs() > 0) c.set_output(0, c.input(0));
}
inline void set_reference_shape(ShapeContext& c, const Shape& shape) {
  if (c.num_outputs() > 0) c.set_output(shape);
}

/// The rows of a variable that some indices select. All are checked before any is used, so a bad
/// index leaves the variable as it was.
class SelectedRows {
 public:
  /// Each run of `depth` indices, one for each leading axis of `shape`, selects a row. `count` is
  /// the number of runs.
  SelectedRows(const Tensor& indices, std::int64_t count, int depth, const Shape& shape);

  std::span<const std::int64_t> rows() const { return {rows_.data(), count_}; }
  /// The number of elements in a row.
  std::int64_t row_size() const { return row_size_; }

 private:
  Scratch<std::int64_t> rows_;
  std::size_t count_;
  std::int64_t row_size_;
};

}  // namespace suiro
