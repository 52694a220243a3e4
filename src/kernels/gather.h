#pragma once

#include <cstdint>
#include <span>

namespace suiro::kernels {

/// For each of `blocks` blocks of `block_rows` rows in `from`, copies the rows numbered `rows`,
/// which must be in range, to `to`.
void gather_rows(const void* from, void* to, std::int64_t blocks, std::int64_t block_rows,
                 std::int64_t row_bytes, std::span<const std::int64_t> rows);

/// Copies the rows of `from`, which are `from_stride` bytes apart, to the rows of `to` numbered
/// `rows`, in order. Those with negative numbers are skipped; the rest must be in range.
void scatter_rows(const void* from, std::int64_t from_stride, void* to, std::int64_t row_bytes,
                  std::span<const std::int64_t> rows);

}  // namespace suiro::kernels
