// The part of a tensor that one piece of a partitioned variable holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/tensor.h"

namespace suiro {

namespace proto {
class TensorSliceProto;
}

namespace formats {

/// A box inside a tensor. It always lies within full_shape().
class Slice {
 public:
  /// All of a tensor of that shape.
  explicit Slice(const Shape& full_shape);
  /// These throw kInvalidArgument. `text` is as in "4 2 0,2:-"; if it is empty, there is no slice.
  Slice(const Shape& full_shape, const proto::TensorSliceProto& message);
  static std::optional<Slice> parse(std::string_view text);

  const Shape& full_shape() const { return full_shape_; }
  Shape shape() const;
  bool is_whole() const { return shape() == full_shape_; }
  bool covers_same_as(const Slice& other) const;
  /// The number of elements in both.
  std::int64_t overlap(const Slice& other) const;

  void write_to(proto::TensorSliceProto& message) const;
  /// The key under which a table holds this part of the tensor `name`.
  std::string table_key(std::string_view name) const;

  /// Copies the elements that are in both, between tensors of the slices' shapes.
  static void copy_overlap(const Tensor& from, const Slice& from_slice, Tensor& to,
                           const Slice& to_slice);

 private:
  static constexpr std::int64_t kWholeAxis = -1;

  struct Extent {
    std::int64_t start = 0;
    /// Keys tell kWholeAxis from the axis's size.
    std::int64_t length = kWholeAxis;
  };

  void check() const;
  std::int64_t start(int axis) const { return extents_[axis].start; }
  std::int64_t length(int axis) const {
    return extents_[axis].length == kWholeAxis ? full_shape_[axis] : extents_[axis].length;
  }
  std::int64_t shared_length(const Slice& other, int axis) const;

  Shape full_shape_;
  std::vector<Extent> extents_;
};

}  // namespace formats
}  // namespace suiro
