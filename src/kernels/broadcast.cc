#include "kernels/broadcast.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/elements.h"
#include "core/fail.h"
#include "core/memory.h"
#include "core/parallel.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Work shorter than this is not worth asking the thread pool about.
constexpr double kLeastParallelNanos = 1000;
/// Threads split spans at multiples of this, and so share no cache line.
constexpr int64_t kGrain = 64;
/// Rows shorter than this are computed many at a time.
constexpr int64_t kShortRow = 64;
/// A stretched operand is written out in pieces of this size, which stay in the first-level cache.
constexpr int64_t kTileBytes = 4096;

/// How an operand lies along the result's collapsed axes.
struct Layout {
  /// Every collapsed axis has a size of 2 or more, so their number is bounded.
  static constexpr int kMaxAxes = 64;

  const char* data;
  int64_t strides[kMaxAxes];  ///< In bytes, innermost first; 0 where it is stretched.
};

/// The result's axes, innermost first, with neighbours merged where both operands allow. Axis 0
/// runs along a row, and axis 1 from row to row within a slab.
struct Nest {
  Nest(const SpanKernel& kernel, const Tensor& x_tensor, const Tensor& y_tensor, Tensor& result)
      : kernel(kernel), out(static_cast<char*>(result.raw())) {
    x.data = static_cast<const char*>(x_tensor.raw());
    y.data = static_cast<const char*>(y_tensor.raw());
    int64_t x_stride = kernel.operand_size;
    int64_t y_stride = kernel.operand_size;
    for (int from_end = 1; from_end <= result.rank(); ++from_end) {
      const int64_t size = result.shape()[result.rank() - from_end];
      if (size == 1) continue;
      const bool x_moves = moves(x_tensor, from_end);
      const bool y_moves = moves(y_tensor, from_end);
      if (rank > 0 && x_moves == (x.strides[rank - 1] != 0) &&
          y_moves == (y.strides[rank - 1] != 0)) {
        sizes[rank - 1] *= size;
      } else {
        sizes[rank] = size;
        x.strides[rank] = x_moves ? x_stride : 0;
        y.strides[rank++] = y_moves ? y_stride : 0;
      }
      if (x_moves) x_stride *= size;
      if (y_moves) y_stride *= size;
    }
  }

  static bool moves(const Tensor& operand, int from_end) {
    return from_end <= operand.rank() && operand.shape()[operand.rank() - from_end] != 1;
  }

  /// Calls `visit(x, y, row, count)` for runs of rows within one slab that cover [begin, end).
  template <class Visit>
  void for_slabs(int64_t begin, int64_t end, const Visit& visit) const {
    while (begin < end) {
      const char* x_row = x.data;
      const char* y_row = y.data;
      int64_t rest = begin;
      for (int axis = 1; rest != 0; rest /= sizes[axis++]) {
        x_row += rest % sizes[axis] * x.strides[axis];
        y_row += rest % sizes[axis] * y.strides[axis];
      }
      const int64_t count = std::min(end - begin, sizes[1] - begin % sizes[1]);
      visit(x_row, y_row, begin, count);
      begin += count;
    }
  }

  const SpanKernel& kernel;
  char* out;
  int rank = 0;
  int64_t sizes[Layout::kMaxAxes];
  Layout x;
  Layout y;
};

/// Writes each of `rows` elements `length` times. It may write 16 bytes too many.
template <int kSize>
void repeat_each(const char* from, int64_t rows, int64_t length, char* to) {
  for (int64_t row = 0; row < rows; ++row, from += kSize, to += length * kSize) {
    std::array<char, kSize> element;
    std::memcpy(element.data(), from, kSize);
    std::array<std::array<char, kSize>, 16 / kSize> pattern;
    pattern.fill(element);
    for (int64_t done = 0; done < length * kSize; done += 16) std::memcpy(to + done, &pattern, 16);
  }
}

/// Presents some short rows of an operand as one contiguous span.
class Tile {
 public:
  Tile(const Layout& layout, int64_t length, int element_size)
      : layout_(layout), length_(length), element_size_(element_size) {}

  const char* span(const char* first_row, int64_t rows) {
    if (layout_.strides[0] != 0 && layout_.strides[1] != 0) return first_row;
    if (first_row != source_ || rows > rows_) {
      layout_.strides[0] == 0 ? repeat_column(first_row, rows) : repeat_row(first_row, rows);
      source_ = first_row;
      rows_ = rows;
    }
    return bytes_;
  }

 private:
  void repeat_row(const char* row, int64_t rows) {
    const int64_t row_bytes = length_ * element_size_;
    std::memcpy(bytes_, row, row_bytes);
    for (int64_t done = 1; done < rows; done *= 2) {
      std::memcpy(bytes_ + done * row_bytes, bytes_, std::min(done, rows - done) * row_bytes);
    }
  }

  void repeat_column(const char* column, int64_t rows) {
    const auto repeat = element_size_ == 4   ? repeat_each<4>
                        : element_size_ == 8 ? repeat_each<8>
                        : element_size_ == 1 ? repeat_each<1>
                        : element_size_ == 2 ? repeat_each<2>

                                             : repeat_each<16>;
    repeat(column, rows, length_, bytes_);
  }

  alignas(kAlignment) char bytes_[kTileBytes + 16];
  const Layout& layout_;
  int64_t length_;
  int element_size_;
  const char* source_ = nullptr;
  int64_t rows_ = 0;
};

void run_short_rows(const Nest& nest, int64_t begin, int64_t end) {
  const SpanKernel& kernel = nest.kernel;
  const int64_t length = nest.sizes[0];
  int64_t tile_rows = kTileBytes / (length * kernel.operand_size);
  if (tile_rows > 16) tile_rows -= tile_rows % 16;  // Whole vectors.
  Tile x_tile(nest.x, length, kernel.operand_size);
  Tile y_tile(nest.y, length, kernel.operand_size);
  nest.for_slabs(begin, end, [&](const char* x, const char* y, int64_t row, int64_t count) {
    for (int64_t done = 0; done < count; done += tile_rows) {
      const int64_t rows = std::min(tile_rows, count - done);
      kernel.function(x_tile.span(x + done * nest.x.strides[1], rows),
                      y_tile.span(y + done * nest.y.strides[1], rows),
                      nest.out + (row + done) * length * kernel.result_size, rows * length,
                      Scalars::kNeither);
    }
  });
}

/// Computes the elements in [begin, end), which may start and stop inside a row.
void run_long_rows(const Nest& nest, int64_t begin, int64_t end) {
  const int64_t length = nest.sizes[0];
  const Scalars scalars = nest.x.strides[0] == 0   ? Scalars::kX
                          : nest.y.strides[0] == 0 ? Scalars::kY
                                                   : Scalars::kNeither;
  const auto visit = [&](const char* x, const char* y, int64_t row, int64_t count) {
    for (; count > 0; --count, ++row, x += nest.x.strides[1], y += nest.y.strides[1]) {
      const int64_t first = std::max<int64_t>(begin - row * length, 0);
      const int64_t last = std::min(end - row * length, length);
      nest.kernel.function(x + first * nest.x.strides[0], y + first * nest.y.strides[0],
                           nest.out + (row * length + first) * nest.kernel.result_size,
                           last - first, scalars);
    }
  };
  nest.for_slabs(begin / length, (end + length - 1) / length, visit);
}

template <class Body>
void split_elements(int64_t count, double nanos_each, const Body& body) {
  parallel_for((count + kGrain - 1) / kGrain, nanos_each * kGrain, [&](int64_t begin, int64_t end) {
    body(begin * kGrain, std::min(end * kGrain, count));
  });
}

[[gnu::noinline]] void run_nest(const SpanKernel& kernel, const Tensor& x, const Tensor& y,
                                Tensor& out) {
  const Nest nest(kernel, x, y, out);
  const int64_t length = nest.sizes[0];
  if (length < kShortRow && is_plain(x.dtype())) {
    parallel_for(out.size() / length, kernel.nanos_each * static_cast<double>(length),
                 [&](int64_t begin, int64_t end) { run_short_rows(nest, begin, end); });
  } else {
    split_elements(out.size(), kernel.nanos_each,
                   [&](int64_t begin, int64_t end) { run_long_rows(nest, begin, end); });
  }
}

[[gnu::noinline]] void run_flat(const SpanKernel& kernel, const Tensor& x, const Tensor& y,
                                Tensor& out, Scalars scalars) {
  const int64_t x_stride = scalars == Scalars::kX ? 0 : kernel.operand_size;
  const int64_t y_stride = scalars == Scalars::kY ? 0 : kernel.operand_size;
  split_elements(out.size(), kernel.nanos_each, [&](int64_t begin, int64_t end) {
    kernel.function(static_cast<const char*>(x.raw()) + begin * x_stride,
                    static_cast<const char*>(y.raw()) + begin * y_stride,
                    static_cast<char*>(out.raw()) + begin * kernel.result_size, end - begin,
                    scalars);
  });
}

inline void run(const SpanKernel& kernel, const Tensor& x, const Tensor& y, Tensor& out) {
  const int64_t count = out.size();
  if (count == 0) return;
  Scalars scalars = Scalars::kNeither;
  if (x.size() != count || y.size() != count) {
    if (x.size() != 1 && y.size() != 1) return run_nest(kernel, x, y, out);
    scalars = x.size() == 1 ? Scalars::kX : Scalars::kY;
  }
  if (static_cast<float>(count) * kernel.nanos_each < kLeastParallelNanos) {
    kernel.function(x.raw(), y.raw(), out.raw(), count, scalars);
  } else {
    run_flat(kernel, x, y, out, scalars);
  }
}

constexpr int kDTypeCount = static_cast<int>(uint64) + 1;
using KernelTable = std::array<std::array<SpanKernel, kElementwiseCount>, kDTypeCount>;

[[gnu::noinline]] KernelTable choose_kernels() {
  KernelTable table;
  // Wider types come first.
  for (const DType dtype :
       {float32, float64, int32, int64, uint64, complex64, complex128, DType::kBool, DType::kString,
        float16, int8, int16, uint8, uint16, uint32}) {
    for (int index = 0; index < kElementwiseCount; ++index) {
      const auto f = static_cast<Elementwise>(index);
      SpanKernel& kernel = table[static_cast<int>(dtype)][index];
      const auto vector_kernel = is_floating(dtype)  ? real_span_kernel
                                 : is_integer(dtype) ? integer_span_kernel
                                                     : complex_span_kernel;
      kernel = vector_kernel(f, dtype);
      if (kernel.function == nullptr) kernel = plain_span_kernel(f, dtype);
      const SpanKernel& wide = table[static_cast<int>(computing_dtype(dtype))][index];
      if (kernel.function == nullptr && wide.function != nullptr)
        kernel = widening_span_kernel(f, dtype, wide);
    }
  }
  return table;
}

}  // namespace

const SpanKernel& span_kernel(Elementwise f, DType dtype) {
  static const KernelTable table = choose_kernels();
  return table[static_cast<int>(dtype)][static_cast<int>(f)];
}

void apply_elementwise(Elementwise f, const Tensor& x, const Tensor& y, Tensor& out) {
  const SpanKernel& kernel = span_kernel(f, x.dtype());
  if (kernel.function == nullptr) [[unlikely]] {
    fail(Code::kUnimplemented, "{} is not supported here; cast to a real type", x.dtype());
  }
  run(kernel, x, y, out);
}

}  // namespace suiro::kernels
