#include "kernels/segments.h"

#include "core/dispatch.h"
#include "core/parallel.h"
#include "kernels/reduce_leaves.h"

namespace suiro::kernels {
namespace {

using SegmentIds = std::span<const std::int64_t>;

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

/// Segments from `first` on, of one element each.
template <Reduction r, class T>
void fold_element_runs(const void* rows, SegmentIds ends, std::int64_t first, void* segments) {
  const auto* in = static_cast<const T*>(rows);
  auto* out = static_cast<T*>(segments);
  for (std::int64_t i = first == 0 ? 0 : ends[first - 1]; first < std::ssize(ends); ++first) {
    T total = out[first];
    for (const std::int64_t end = ends[first]; i < end; ++i) total = merge<r>(total, in[i]);
    out[first] = total;
  }
}

/// Calls `body<r, T>()`, for a type that is not complex.
template <class Body>
void dispatch_fold(Elementwise fold, DType dtype, const Body& body) {
  dispatch<float, double, std::int32_t, std::int64_t, std::uint64_t>(dtype, [&]<class T>() {
    if (fold == Elementwise::kAdd) body.template operator()<Reduction::kSum, T>();
    if (fold == Elementwise::kMul) body.template operator()<Reduction::kProduct, T>();
    if (fold == Elementwise::kMaximum) body.template operator()<Reduction::kMax, T>();
    if (fold == Elementwise::kMinimum) body.template operator()<Reduction::kMin, T>();
  });
}

double nanos_per_segment(const SpanKernel& kernel, std::int64_t rows, std::int64_t width,
                         std::int64_t segments) {
  return (1 + 2 * kernel.nanos_each * static_cast<double>(width)) * static_cast<double>(rows) /
         static_cast<double>(segments);
}

}  // namespace

void fold_segments(Elementwise fold, DType dtype, const void* rows, SegmentIds ids,
                   std::int64_t width, std::int64_t segments, void* out) {
  if (segments == 0 || width == 0) return;
  if (width < kLeastSpanWidth && !is_complex(dtype)) {
    return dispatch_fold(fold, dtype, [&]<Reduction r, class T>() {
      fold_narrow_rows<r, T>(rows, ids, width, out);
    });
  }
  const SpanKernel& kernel = span_kernel(fold, dtype);
  const std::int64_t row_bytes = width * kernel.operand_size;
  // Each thread owns some segments and reads all the ids, so each segment sees its rows in order.
  parallel_for(segments, nanos_per_segment(kernel, std::ssize(ids), width, segments),
               [&](std::int64_t first, std::int64_t last) {
                 const char* row = static_cast<const char*>(rows);
                 for (const std::int64_t id : ids) {
                   if (id >= first && id < last) {
                     char* segment = static_cast<char*>(out) + id * row_bytes;
                     kernel.function(segment, row, segment, width, Scalars::kNeither);
                   }
                   row += row_bytes;
                 }
               });
}

void fold_runs(Elementwise fold, DType dtype, const void* rows, SegmentIds ends, std::int64_t width,
               void* out) {
  if (ends.empty() || width == 0) return;
  const SpanKernel& kernel = span_kernel(fold, dtype);
  const std::int64_t row_bytes = width * kernel.operand_size;
  parallel_for(std::ssize(ends), nanos_per_segment(kernel, ends.back(), width, std::ssize(ends)),
               [&](std::int64_t first, std::int64_t last) {
                 if (width == 1 && !is_complex(dtype)) {
                   return dispatch_fold(fold, dtype, [&]<Reduction r, class T>() {
                     fold_element_runs<r, T>(rows, ends.first(last), first, out);
                   });
                 }
                 for (std::int64_t row = first == 0 ? 0 : ends[first - 1]; first < last; ++first) {
                   char* segment = static_cast<char*>(out) + first * row_bytes;
                   for (; row < ends[first]; ++row) {
                     kernel.function(segment, static_cast<const char*>(rows) + row * row_bytes,
                                     segment, width, Scalars::kNeither);
                   }
                 }
               });
}

}  // namespace suiro::kernels
