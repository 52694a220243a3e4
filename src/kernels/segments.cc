#include "kernels/segments.h"

#include <algorithm>

#include "core/dispatch.h"
#include "core/parallel.h"
#include "kernels/reduce_leaves.h"

namespace suiro::kernels {
namespace {

using SegmentIds = std::span<const std::int64_t>;
using NarrowFold = void (*)(const void* rows, SegmentIds ids, std::int64_t width, void* out);

/// Rows under this width cost less to fold than a span kernel does to call.
constexpr std::int64_t kLeastSpanWidth = 8;

template <Reduction r, class T>
void fold_narrow_rows(const void* rows, SegmentIds ids, std::int64_t width, void* segments) {
  const auto* in = static_cast<const T*>(rows);
  auto* out = static_cast<T*>(segments);
  if (width == 1) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] >= 0) out[ids[i]] = merge<r>(out[ids[i]], in[i]);
    }
    return;
  }
  for (std::size_t i = 0; i < ids.size(); ++i, in += width) {
    if (ids[i] < 0) continue;
    T* segment = out + ids[i] * width;
    for (std::int64_t k = 0; k < width; ++k) segment[k] = merge<r>(segment[k], in[k]);
  }
}

NarrowFold narrow_fold(Elementwise fold, DType dtype) {
  using enum Reduction;
  NarrowFold found = nullptr;
  dispatch<float, double, std::int32_t, std::int64_t, std::uint64_t>(dtype, [&]<class T>() {
    if (fold == Elementwise::kAdd) found = fold_narrow_rows<kSum, T>;
    if (fold == Elementwise::kMul) found = fold_narrow_rows<kProduct, T>;
    if (fold == Elementwise::kMaximum) found = fold_narrow_rows<kMax, T>;
    if (fold == Elementwise::kMinimum) found = fold_narrow_rows<kMin, T>;
  });
  return found;
}

}  // namespace

void fold_segments(Elementwise fold, DType dtype, const void* rows, SegmentIds ids,
                   std::int64_t width, std::int64_t segments, void* out) {
  if (segments == 0 || width == 0) return;
  const SpanKernel& kernel = span_kernel(fold, dtype);
  const std::int64_t row_bytes = width * kernel.operand_size;
  const NarrowFold narrow =
      width < kLeastSpanWidth && !is_complex(dtype) ? narrow_fold(fold, dtype) : nullptr;
  const bool is_sorted = std::is_sorted(ids.begin(), ids.end());
  if (narrow != nullptr && !is_sorted) return narrow(rows, ids, width, out);

  // Each thread owns some segments, so each segment sees its rows in order.
  const double rows_each = static_cast<double>(ids.size()) / static_cast<double>(segments);
  const double nanos = rows_each * (2 + 2 * kernel.nanos_each * static_cast<double>(width));
  parallel_for(segments, nanos, [&](std::int64_t first, std::int64_t last) {
    const auto begin = is_sorted ? std::lower_bound(ids.begin(), ids.end(), first) : ids.begin();
    const auto end = is_sorted ? std::lower_bound(begin, ids.end(), last) : ids.end();
    const char* row = static_cast<const char*>(rows) + (begin - ids.begin()) * row_bytes;
    if (narrow != nullptr) return narrow(row, {begin, end}, width, out);
    for (const std::int64_t id : SegmentIds(begin, end)) {
      if (id >= first && id < last) {
        char* segment = static_cast<char*>(out) + id * row_bytes;
        kernel.function(segment, row, segment, width, Scalars::kNeither);
      }
      row += row_bytes;
    }
  });
}

}  // namespace suiro::kernels
