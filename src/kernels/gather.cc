#include "kernels/gather.h"

#include <algorithm>
#include <type_traits>

#include "core/parallel.h"
#include "kernels/move_bytes.h"

namespace suiro::kernels {
namespace {

using Gatherer = void (*)(const char* from, char* to, const std::int64_t* rows, std::int64_t count,
                          std::int64_t row_bytes);

template <class Mover>
void gather_block(const char* from, char* to, const std::int64_t* rows, std::int64_t count,
                  std::int64_t row_bytes) {
  // A table of long rows rarely fits in the cache, and the processor cannot guess the next row.
  constexpr std::int64_t kAhead = 8;
  for (std::int64_t i = 0; i < count; ++i) {
    if (std::is_same_v<Mover, MoveAny> && i + kAhead < count) {
      const char* later = from + rows[i + kAhead] * row_bytes;
      __builtin_prefetch(later);
      __builtin_prefetch(later + 64);
    }
    Mover::move(from + rows[i] * row_bytes, to + i * row_bytes, row_bytes);
  }
}

}  // namespace

void gather_rows(const void* from, void* to, std::int64_t blocks, std::int64_t block_rows,
                 std::int64_t row_bytes, std::span<const std::int64_t> rows) {
  const auto count = static_cast<std::int64_t>(rows.size());
  if (blocks == 0 || count == 0 || row_bytes == 0) return;
  const Gatherer gather =
      with_mover(row_bytes, []<class Mover>() -> Gatherer { return gather_block<Mover>; });
  const double nanos = 1 + 2 * kNanosPerByte * static_cast<double>(row_bytes);
  parallel_for(blocks * count, nanos, [&](std::int64_t first, std::int64_t last) {
    std::int64_t block = first / count;
    for (std::int64_t skipped = first % count; first < last; ++block, skipped = 0) {
      const std::int64_t taken = std::min(count - skipped, last - first);
      gather(static_cast<const char*>(from) + block * block_rows * row_bytes,
             static_cast<char*>(to) + first * row_bytes, rows.data() + skipped, taken, row_bytes);
      first += taken;
    }
  });
}

void scatter_rows(const void* from, std::int64_t from_stride, void* to, std::int64_t row_bytes,
                  std::span<const std::int64_t> rows) {
  if (row_bytes == 0) return;
  with_mover(row_bytes, [=]<class Mover>() {
    const char* source = static_cast<const char*>(from);
    for (const std::int64_t row : rows) {
      if (row >= 0) Mover::move(source, static_cast<char*>(to) + row * row_bytes, row_bytes);
      source += from_stride;
    }
  });
}

}  // namespace suiro::kernels
