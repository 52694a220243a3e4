// The one kernel behind slicing, joining, tiling, padding, reversing and transposing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/function_ref.h"

namespace suiro::kernels {

/// Pairs the elements of a source with those of a destination, along a list of axes.
class StridedCopy {
 public:
  /// Strides count elements. The source's may be zero or negative.
  struct Axis {
    std::int64_t size;
    std::int64_t from_stride;
    std::int64_t to_stride;
  };

  /// With no axes, it pairs one element.
  StridedCopy(std::int64_t from_offset = 0, std::int64_t to_offset = 0)  // NOLINT: axes_ is unset
      : from_offset_(from_offset), to_offset_(to_offset) {}

  /// Adds an axis outside all those so far. Neighbours that form one run are merged.
  StridedCopy& wrap(std::int64_t size, std::int64_t from_stride, std::int64_t to_stride) {
    if (size == 0) is_empty_ = true;
    if (size == 1 || is_empty_) return *this;
    Axis* const inner = rank_ > 0 ? &axes_[rank_ - 1] : nullptr;
    if (inner != nullptr && from_stride == inner->from_stride * inner->size &&
        to_stride == inner->to_stride * inner->size) {
      inner->size *= size;
    } else if (rank_ < kMaxRank) {
      axes_[rank_++] = {size, from_stride, to_stride};
    }
    return *this;
  }
  StridedCopy& shift(std::int64_t from_offset, std::int64_t to_offset) {
    from_offset_ += from_offset;
    to_offset_ += to_offset;
    return *this;
  }

  bool is_empty() const { return is_empty_; }
  /// Whether both sides are single runs of neighbouring elements.
  bool is_contiguous() const {
    return rank_ == 0 || (rank_ == 1 && axes_[0].from_stride == 1 && axes_[0].to_stride == 1);
  }
  std::int64_t from_offset() const { return from_offset_; }
  /// Innermost first.
  std::span<const Axis> axes() const { return {axes_, axes_ + rank_}; }

  /// Copies, in parallel if there is enough. No element may be written twice, or both read and
  /// written.
  void run(const void* from, void* to, std::size_t element_size) const;
  /// Calls `visit(from_offset, to_offset)` for each pair, for elements that are not plain bytes.
  void for_each(FunctionRef<void(std::int64_t, std::int64_t)> visit) const;

  /// Each axis kept at least doubles the number of elements, so no tensor needs more.
  static constexpr int kMaxRank = 64;

 private:
  std::int64_t from_offset_;
  std::int64_t to_offset_;
  int rank_ = 0;
  bool is_empty_ = false;
  Axis axes_[kMaxRank];  ///< Innermost first.
};

}  // namespace suiro::kernels
