#pragma once

#include <cstdint>
#include <span>

#include "graph/kernel_context.h"
#include "kernels/elementwise.h"

namespace suiro {

/// Makes output 0, of shape `shape`, whose first `leading_axes` axes number its rows. Each is the
/// sum, product, maximum or minimum of those rows of `data` whose entry in `ids` is its number.
/// Negative ids are skipped; the rest must be in range.
void set_folded_rows(KernelContext& c, kernels::Elementwise fold, const Tensor& data,
                     std::span<const std::int64_t> ids, const Shape& shape, int leading_axes = 1);

}  // namespace suiro
