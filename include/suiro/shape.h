#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace suiro {

/// A dimension whose size is not known until the graph runs.
inline constexpr std::int64_t kUnknown = -1;

/// The sizes of a tensor's dimensions. While a graph is built, a size or the rank itself may be
/// unknown; a Tensor's shape is always fully known. `Shape{}` is a scalar's.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<std::int64_t> dims) : Shape(std::span(dims.begin(), dims.size())) {}
  Shape(const std::vector<std::int64_t>& dims) : Shape(std::span(dims)) {}
  explicit Shape(std::span<const std::int64_t> dims);

  /// A shape of which not even the rank is known.
  static Shape unknown();
  /// `rank` dimensions of unknown size.
  static Shape unknown(int rank);

  bool has_rank() const { return rank_ >= 0; }
  /// -1 if unknown.
  int rank() const { return rank_; }
  bool is_known() const;
  /// The number of elements, or kUnknown. Throws if it overflows.
  std::int64_t size() const;

  /// The size along `axis`, which counts from the end if negative. kUnknown if the rank is
  /// unknown; throws if there is no such axis.
  std::int64_t dim(int axis) const;
  /// Unchecked: `axis` must be in [0, rank).
  std::int64_t operator[](int axis) const { return begin()[axis]; }
  std::int64_t& operator[](int axis) { return (rank_ > kInline ? spilled_.data() : inline_)[axis]; }

  const std::int64_t* begin() const { return rank_ > kInline ? spilled_.data() : inline_; }
  const std::int64_t* end() const { return begin() + (rank_ > 0 ? rank_ : 0); }
  std::span<const std::int64_t> dims() const { return {begin(), end()}; }

  /// Appends a dimension. An unknown rank stays unknown.
  void push_back(std::int64_t size);
  /// The dimensions in [first, last). Unknown if the rank is.
  Shape slice(int first, int last) const;
  /// These dimensions, then `other`'s.
  Shape concat(const Shape& other) const;

  /// Whether one tensor could have both shapes.
  bool is_compatible_with(const Shape& other) const;

  /// "[32,?]", or "<unknown>".
  std::string to_string() const;

  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (int axis = 0; axis < a.rank_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  static constexpr int kInline = 5;

  int rank_ = 0;
  std::int64_t inline_[kInline] = {};
  std::vector<std::int64_t> spilled_;
};

}  // namespace suiro

#pragma GCC visibility pop
