// A copy is cut into tiles of its two innermost axes. One routine, chosen once, copies every tile,
// and an odometer steps through the rest.
#include "kernels/strided_copy.h"

#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "kernels/move_bytes.h"

namespace suiro::kernels {
namespace {

using Axis = StridedCopy::Axis;

/// A tile's source and destination fit in the first-level cache together.
constexpr std::int64_t kCopyTileBytes = 16384;
/// A transposed tile writes runs of this many bytes, a few cache lines.
constexpr std::int64_t kTransposedRunBytes = 128;
/// Rows a multiple of this apart compete for a few sets of the cache.
constexpr std::int64_t kConflictingStride = 1024;
/// Shorter runs are moved as single units.
constexpr std::int64_t kLongRunBytes = 512;

/// `rows` by `columns` units of `unit` bytes. Strides are in bytes.
struct CopyTile {
  Axis rows;
  Axis columns;
  std::int64_t unit;
};
using TileCopier = void (*)(const char* from, char* to, const CopyTile& tile);

template <class Mover>
void copy_units(const char* from, char* to, const CopyTile& tile) {
  const Axis rows = tile.rows;
  const Axis columns = tile.columns;
  const std::int64_t unit = tile.unit;
  for (std::int64_t row = 0; row < rows.size; ++row) {
    const char* source = from + row * rows.from_stride;
    char* target = to + row * rows.to_stride;
#pragma GCC unroll 4
    for (std::int64_t column = 0; column < columns.size; ++column) {
      Mover::move(source, target, unit);
      source += columns.from_stride;
      target += columns.to_stride;
    }
  }
}

TileCopier unit_copier(std::int64_t unit) {
  return with_mover(unit, []<class Mover>() -> TileCopier { return copy_units<Mover>; });
}

void copy_runs(const char* from, char* to, const CopyTile& tile) {
  for (std::int64_t row = 0; row < tile.rows.size; ++row) {
    std::memcpy(to + row * tile.rows.to_stride, from + row * tile.rows.from_stride,
                tile.columns.size * tile.unit);
  }
}

void fill_bytes(const char* from, char* to, const CopyTile& tile) {
  for (std::int64_t row = 0; row < tile.rows.size; ++row) {
    std::memset(to + row * tile.rows.to_stride, from[row * tile.rows.from_stride],
                tile.columns.size);
  }
}

/// Each row repeats one unit, of four or eight bytes.
template <int kUnit>
void fill_runs(const char* from, char* to, const CopyTile& tile) {
  constexpr int kVector = 16;
  const Axis rows = tile.rows;
  const std::int64_t bytes = tile.columns.size * kUnit;
  if (bytes < kVector) return copy_units<MoveExactly<kUnit>>(from, to, tile);
  for (std::int64_t row = 0; row < rows.size; ++row) {
    const char* source = from + row * rows.from_stride;
    char* target = to + row * rows.to_stride;
    std::uint64_t word = 0;
    std::memcpy(&word, source, kUnit);
    if constexpr (kUnit == 4) word |= word << 32;
    if (word == 0 && bytes >= kLongRunBytes) {
      std::memset(target, 0, bytes);
      continue;
    }
    using Words = std::uint64_t __attribute__((vector_size(kVector)));
    const Words pattern = {word, word};
#pragma GCC unroll 4
    for (std::int64_t at = 0; at + kVector < bytes; at += kVector)
      std::memcpy(target + at, &pattern, kVector);
    std::memcpy(target + bytes - kVector, &pattern, kVector);
  }
}

using Quad = std::uint32_t __attribute__((vector_size(16)));

Quad load_quad(const char* from) {
  Quad quad;
  std::memcpy(&quad, from, sizeof quad);
  return quad;
}

void store_quad(Quad quad, char* to) { std::memcpy(to, &quad, sizeof quad); }

/// Four-byte units, where the source is contiguous down the rows and the destination along them.
void transpose_quads(const char* from, char* to, const CopyTile& tile) {
  const std::int64_t from_stride = tile.columns.from_stride;
  const std::int64_t to_stride = tile.rows.to_stride;
  const std::int64_t rows = tile.rows.size;
  const std::int64_t columns = tile.columns.size;
  if (rows < 4 || columns < 4) return copy_units<MoveExactly<4>>(from, to, tile);
  // The last block of each axis steps back to fit, and copies a few units again.
  for (std::int64_t next_column = 0; next_column < columns; next_column += 4) {
    const std::int64_t column = std::min(next_column, columns - 4);
    for (std::int64_t next_row = 0; next_row < rows; next_row += 4) {
      const std::int64_t row = std::min(next_row, rows - 4);
      const char* source = from + column * from_stride + row * 4;
      char* target = to + row * to_stride + column * 4;
      const Quad a = load_quad(source);
      const Quad b = load_quad(source + from_stride);
      const Quad c = load_quad(source + 2 * from_stride);
      const Quad d = load_quad(source + 3 * from_stride);
      const Quad ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
      const Quad ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
      const Quad cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
      const Quad cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
      store_quad(__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5), target);
      store_quad(__builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7), target + to_stride);
      store_quad(__builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5), target + 2 * to_stride);
      store_quad(__builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7), target + 3 * to_stride);
    }
  }
}

/// Writes whole rows, where writing a quad at a time would evict each cache line before it is full.
void transpose_staged(const char* from, char* to, const CopyTile& tile) {
  alignas(64) char staged[kCopyTileBytes];
  const std::int64_t row_bytes = tile.columns.size * 4;
  transpose_quads(from, staged, {{tile.rows.size, 4, row_bytes}, tile.columns, 4});
  const CopyTile rows = {{1, 0, 0}, {tile.rows.size, row_bytes, tile.rows.to_stride}, row_bytes};
  unit_copier(row_bytes)(staged, to, rows);
}

/// A copy, ready to run. Strides are in bytes.
class Plan {
 public:
  Plan(const Axis* axes, int rank, std::int64_t unit) : unit_(unit) {
    for (int i = 0; i < rank; ++i) {
      const Axis axis = {axes[i].size, axes[i].from_stride * unit, axes[i].to_stride * unit};
      if (i == 0 && is_run(axis) && axis.size * unit < kLongRunBytes) {
        unit_ *= axis.size;
      } else {
        axes_[rank_++] = axis;
      }
    }
    while (rank_ < 2) axes_[rank_++] = {1, 0, 0};
    choose_tiles();
  }

  void run(const char* from, char* to) const {
    if (rank_ == 2 && tile_.rows.size == axes_[1].size && tile_.columns.size == axes_[0].size) {
      return copier_(from, to, tile_);
    }
    std::int64_t counts[StridedCopy::kMaxRank];
    std::int64_t tiles = 1;
    for (int i = 0; i < rank_; ++i) {
      counts[i] = i < 2 ? (axes_[i].size - 1) / step(i) + 1 : axes_[i].size;
      tiles *= counts[i];
    }
    const double nanos_each_unit = copier_ == copy_runs || copier_ == fill_runs<4> ? 0 : 0.2;
    const double nanos = static_cast<double>(tile_.rows.size * tile_.columns.size) *
                         (nanos_each_unit + kNanosPerByte * static_cast<double>(unit_));
    parallel_for(tiles, nanos, [&](std::int64_t first, std::int64_t last) {
      copy_tiles(from, to, counts, first, last);
    });
  }

 private:
  bool is_run(const Axis& axis) const {
    return axis.from_stride == unit_ && axis.to_stride == unit_;
  }
  /// How far along axis `i` one tile reaches.
  std::int64_t step(int i) const {
    return i == 0 ? tile_.columns.size : i == 1 ? tile_.rows.size : 1;
  }

  /// Makes the axis along which the source is contiguous the rows, if there is one.
  bool find_transposition() {
    if (unit_ >= kTransposedRunBytes / 2 || std::abs(axes_[0].from_stride) <= unit_) return false;
    for (int i = 1; i < rank_; ++i) {
      if (axes_[i].from_stride != unit_) continue;
      std::rotate(axes_ + 1, axes_ + i, axes_ + i + 1);
      return true;
    }
    return false;
  }

  TileCopier special_copier(bool transposes) const {
    const Axis& columns = axes_[0];
    if (is_run(columns)) return copy_runs;
    if (columns.to_stride != unit_) return nullptr;
    if (transposes && unit_ == 4 && columns.size >= 4 && axes_[1].size >= 4) {
      return axes_[1].to_stride % kConflictingStride == 0 ? transpose_staged : transpose_quads;
    }
    if (columns.from_stride != 0 || columns.size < 4) return nullptr;
    return unit_ == 4   ? fill_runs<4>
           : unit_ == 8 ? fill_runs<8>
           : unit_ == 1 ? fill_bytes
                        : nullptr;
  }

  void choose_tiles() {
    const bool transposes = find_transposition();
    copier_ = special_copier(transposes);
    if (copier_ == nullptr) {
      copier_ = unit_copier(unit_);
      // A very short inner loop costs more than its copies, and within a tile either order will do.
      if (axes_[0].size <= 4 && axes_[1].size > 4 && unit_ < 16) {
        std::swap(axes_[0], axes_[1]);
        return set_tile(kCopyTileBytes / 4);
      }
    }
    const bool is_tall = axes_[1].size * unit_ >= kTransposedRunBytes;
    set_tile(transposes ? (is_tall ? kTransposedRunBytes : kTransposedRunBytes * 4)
                        : kCopyTileBytes);
  }

  void set_tile(std::int64_t row_bytes) {
    tile_ = {axes_[1], axes_[0], unit_};
    std::int64_t& columns = tile_.columns.size;
    std::int64_t& rows = tile_.rows.size;
    if (columns * rows * unit_ <= kCopyTileBytes) return;
    if (columns * unit_ > row_bytes) columns = std::max<std::int64_t>(row_bytes / unit_, 1);
    rows = std::clamp<std::int64_t>(kCopyTileBytes / (columns * unit_), 1, rows);
  }

  void copy_tiles(const char* from, char* to, const std::int64_t* counts, std::int64_t first,
                  std::int64_t last) const {
    std::int64_t index[StridedCopy::kMaxRank];
    std::fill_n(index, rank_, 0);
    std::int64_t from_at = 0;
    std::int64_t to_at = 0;
    const auto advance = [&](int i, std::int64_t tiles) {
      index[i] += tiles;
      from_at += tiles * step(i) * axes_[i].from_stride;
      to_at += tiles * step(i) * axes_[i].to_stride;
    };
    for (std::int64_t i = 0, rest = first; rest != 0; rest /= counts[i++]) {
      advance(static_cast<int>(i), rest % counts[i]);
    }
    CopyTile tile = tile_;
    for (std::int64_t task = first; task < last; ++task) {
      tile.columns.size = std::min(step(0), axes_[0].size - index[0] * step(0));
      tile.rows.size = std::min(step(1), axes_[1].size - index[1] * step(1));
      copier_(from + from_at, to + to_at, tile);
      for (int i = 0; i < rank_; ++i) {
        const bool wraps = index[i] + 1 == counts[i];
        advance(i, wraps ? -index[i] : 1);
        if (!wraps) break;
      }
    }
  }

  std::int64_t unit_;
  int rank_ = 0;
  Axis axes_[StridedCopy::kMaxRank];
  CopyTile tile_;
  TileCopier copier_;
};

}  // namespace

void StridedCopy::run(const void* from, void* to, std::size_t element_size) const {
  if (is_empty_) return;
  const auto unit = static_cast<std::int64_t>(element_size);
  const char* source = static_cast<const char*>(from) + from_offset_ * unit;
  char* target = static_cast<char*>(to) + to_offset_ * unit;
  if (is_contiguous()) {
    const std::int64_t bytes = rank_ == 0 ? unit : axes_[0].size * unit;
    if (bytes <= kCopyTileBytes) {
      std::memcpy(target, source, bytes);
      return;
    }
  }
  Plan(axes_, rank_, unit).run(source, target);
}

void StridedCopy::for_each(FunctionRef<void(std::int64_t, std::int64_t)> visit) const {
  if (is_empty_) return;
  std::int64_t index[kMaxRank] = {};
  std::int64_t from = from_offset_;
  std::int64_t to = to_offset_;
  for (bool more = true; more;) {
    visit(from, to);
    more = false;
    for (int i = 0; i < rank_ && !more; ++i) {
      more = index[i] + 1 < axes_[i].size;
      const std::int64_t steps = more ? 1 : -index[i];
      index[i] += steps;
      from += steps * axes_[i].from_stride;
      to += steps * axes_[i].to_stride;
    }
  }
}

}  // namespace suiro::kernels
