#include "kernels/segments.h"

#include "core/parallel.h"

namespace suiro::kernels {

void fold_segments(const SpanKernel& fold, const void* rows, std::span<const std::int64_t> ids,
                   std::int64_t width, std::int64_t segments, void* out) {
  if (segments == 0 || width == 0) return;
  const std::int64_t row_bytes = width * fold.operand_size;
  const double rows_each = static_cast<double>(ids.size()) / static_cast<double>(segments);
  // Each thread owns some segments and reads all the ids, so each segment sees its rows in order.
  parallel_for(segments, rows_each * 2 * fold.nanos_each * static_cast<double>(width),
               [&](std::int64_t first, std::int64_t last) {
                 const char* row = static_cast<const char*>(rows);
                 for (const std::int64_t id : ids) {
                   if (id >= first && id < last) {
                     char* segment = static_cast<char*>(out) + id * row_bytes;
                     fold.function(segment, row, segment, width, Scalars::kNeither);
                   }
                   row += row_bytes;
                 }
               });
}

}  // namespace suiro::kernels
