// Choosing between the elements of two arrays.
#pragma once

#include <cstddef>
#include <cstdint>

namespace suiro::kernels {

/// Sets out[i] = condition[i] ? x[i] : y[i], for elements of 1, 2, 4, 8 or 16 bytes, on the calling
/// thread. `out` may be `x` or `y`.
void select(const bool* condition, const void* x, const void* y, void* out, std::int64_t count,
            std::size_t element_size);

}  // namespace suiro::kernels
