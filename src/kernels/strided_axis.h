#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace suiro::kernels {

/// One axis of a matrix, laid over memory as up to four nested loops. This is how a convolution's
/// patches are a matrix without being copied: rows run over (image, y, x), and columns over
/// (filter y, filter x, channel).
class StridedAxis {
 public:
  struct Loop {
    std::int64_t count = 1;
    std::int64_t stride = 1;
  };

  StridedAxis() = default;
  StridedAxis(std::int64_t count, std::int64_t stride) : loops_{{count, stride}}, size_(count) {}
  /// Outermost loop first.
  static StridedAxis nested(std::initializer_list<Loop> loops) {
    StridedAxis axis;
    for (const Loop* loop = loops.end(); loop != loops.begin();) axis.enclose(*--loop);
    return axis;
  }

  std::int64_t size() const { return size_; }
  /// Whether it is a single loop.
  bool is_regular() const { return depth_ == 1; }
  bool is_contiguous() const { return is_regular() && (size_ == 1 || stride() == 1); }
  /// Of the innermost loop.
  std::int64_t stride() const { return loops_[0].stride; }

  /// Writes the offsets of the `count` positions from `first` on.
  void offsets(std::int64_t first, std::int64_t count, std::int64_t* out) const {
    const Loop inner = loops_[0];
    std::int64_t run = is_regular() ? 0 : first / inner.count;
    std::int64_t start = first - run * inner.count;
    while (count > 0) {
      const std::int64_t length = std::min(count, inner.count - start);
      std::int64_t offset = offset_of_run(run++) + start * inner.stride;
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < length; ++i, offset += inner.stride) *out++ = offset;
      count -= length;
      start = 0;
    }
  }

 private:
  static constexpr int kMaxLoops = 4;

  void enclose(Loop outer) {
    if (outer.count == 1) return;
    Loop& last = loops_[depth_ - 1];
    if (size_ == 1) {
      last = outer;
    } else if (outer.stride == last.count * last.stride) {
      last.count *= outer.count;
    } else {
      loops_[depth_++] = outer;
    }
    size_ *= outer.count;
  }

  std::int64_t offset_of_run(std::int64_t run) const {
    std::int64_t offset = 0;
    for (int level = 1; level < depth_ - 1; ++level) {
      offset += run % loops_[level].count * loops_[level].stride;
      run /= loops_[level].count;
    }
    return offset + run * loops_[depth_ - 1].stride;
  }

  Loop loops_[kMaxLoops] = {};  ///< Innermost first.
  int depth_ = 1;
  std::int64_t size_ = 1;
};

}  // namespace suiro::kernels
