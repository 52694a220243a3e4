#pragma once

#include <cstdint>
#include <span>

#include "kernels/elementwise.h"

namespace suiro::kernels {

/// Folds row `i` of `rows` into row `ids[i]` of the `segments` rows of `out`, in order. `fold` is
/// a sum, product, maximum or minimum. Rows are `width` long, and those with negative ids are
/// skipped.
void fold_segments(Elementwise fold, DType dtype, const void* rows,
                   std::span<const std::int64_t> ids, std::int64_t width, std::int64_t segments,
                   void* out);

/// The same for rows in runs: those from `ends[i - 1]`, or 0, up to `ends[i]` go into row `i`.
void fold_runs(Elementwise fold, DType dtype, const void* rows, std::span<const std::int64_t> ends,
               std::int64_t width, void* out);

}  // namespace suiro::kernels
