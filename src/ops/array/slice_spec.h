// What StridedSlice's begin, end, strides and masks select. Shared by the ops that read,
// differentiate and assign such a slice.
#pragma once

#include "kernels/strided_copy.h"
#include "ops/integer_input.h"

namespace suiro {

/// The end of the attrs in the signature of any such op.
#define SUIRO_SLICE_MASKS                                            \
  "begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, " \
  "new_axis_mask: int = 0, shrink_axis_mask: int = 0"

/// The five masks of a node's attrs, for another node.
Attrs slice_masks(const Attrs& attrs);

class SliceSpec {
 public:
  /// For a shape rule. Begin, end and strides are the three inputs from `first` on.
  SliceSpec(const Shape& whole, const ShapeContext& c, int first);
  /// Throws kInvalidArgument if the slice does not fit `whole`.
  SliceSpec(const Shape& whole, const IntegerInput& begin, const IntegerInput& end,
            const IntegerInput& strides, const Attrs& masks);

  /// The slice's shape, with new axes added and indexed ones dropped.
  const Shape& shape() const { return shape_; }
  /// Copies from the whole tensor to a dense slice, and back. Everything must be known.
  kernels::StridedCopy reader() const { return copy(true); }
  kernels::StridedCopy writer() const { return copy(false); }

 private:
  using Bound = std::optional<std::int64_t>;
  /// Each axis of the whole has these, one after the other, in `axes_`.
  enum Field : std::uint8_t { kWhole, kBegin, kStride, kSize, kFields };

  void select(std::int64_t whole, std::int64_t begin, std::int64_t stride, std::int64_t size);
  void select_index(std::int64_t whole, Bound index, Bound stride);
  void select_range(std::int64_t whole, Bound begin, Bound end, Bound stride);
  kernels::StridedCopy copy(bool reads) const;

  Shape shape_;
  IntegerArray axes_;
  std::int64_t rank_ = 0;
};

}  // namespace suiro
