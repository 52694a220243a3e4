#pragma once

#include <cstdint>
#include <span>

namespace suiro::kernels {

/// For each of `blocks` blocks of `block_rows` rows in `from`, copies the rows numbered `rows`,
/// which must be in range, to `to`.
void gather_rows(const void* from, void* to, std::int64_t blocks, std::int64_t block_rows,
                 std::int64_t row_bytes, std::span<const std::int64_t> rows);

}  // namespace suiro::kernels
