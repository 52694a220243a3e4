#include "kernels/gemm_task.h"

#include <cstring>
#include <optional>

#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// The size of the fewest equal parts of at most `limit` that cover `size`.
constexpr int64_t even_part(int64_t size, int64_t limit) {
  return size <= limit ? size : ceil_div(size, ceil_div(size, limit));
}

/// The blocks of A. They are read in place, unless A is transposed: each step of a tile then lies
/// in another cache line, so a block that many panels will use is copied to a strip for each tile.
template <class T>
class LeftBlocks {
 public:
  LeftBlocks(const Product<T>& product, int64_t run, int64_t columns, OffsetTables& tables)
      : product_(product), tables_(tables), strip_(kTileRows * run + kCacheLine) {
    constexpr int64_t kLeastColumns = 64;
    if (product.a_rows.stride() == 1 && product.a_depth.stride() > kCacheLine &&
        columns >= kLeastColumns) {
      copy_.emplace(kBlockRows / kTileRows * strip_);
    }
  }

  /// Points `panel`, whose sizes are set, at the block from `row` and `step` on.
  void select(int64_t row, int64_t step, PanelProduct<T>& panel) {
    panel.a = product_.a;
    panel.a_rows = tables_.a_rows.of(product_.a_rows, row, panel.rows);
    panel.a_depth = tables_.a_depth.of(product_.a_depth, step, panel.depth);
    if (!copy_) return;
    copy_strips(panel);
    panel.a = copy_->data();
    panel.a_rows = copy_rows_.of(
        StridedAxis::nested({{kBlockRows / kTileRows, strip_}, {kTileRows, 1}}), 0, panel.rows);
    panel.a_depth = copy_depth_.of({kMaxRun, kTileRows}, 0, panel.depth);
  }

 private:
  static constexpr int64_t kCacheLine = 64 / sizeof(T);

  void copy_strips(const PanelProduct<T>& block) {
    // A few steps at a time, so that their lines stay in the cache for the next strip.
    constexpr int64_t kSteps = 8;
    bool is_run[kBlockRows / kTileRows];
    for (int64_t i = 0; i < block.rows; i += kTileRows) {
      const int64_t* rows = block.a_rows + i;
      is_run[i / kTileRows] = std::adjacent_find(rows, rows + kTileRows, [](int64_t a, int64_t b) {
                                return b != a + 1;
                              }) == rows + kTileRows;
    }
    for (int64_t first = 0; first < block.depth; first += kSteps) {
      const int64_t count = std::min(kSteps, block.depth - first);
      const T* steps[kSteps];
      for (int64_t p = 0; p < count; ++p) steps[p] = block.a + block.a_depth[first + p];
      const int64_t ahead =
          block.a_depth[std::min(first + 2 * kSteps, block.depth - 1)] - block.a_depth[first];
      T* to = copy_->data() + first * kTileRows;
      for (int64_t strip = 0; strip * kTileRows < block.rows; ++strip, to += strip_) {
        const int64_t* rows = block.a_rows + strip * kTileRows;
        if (is_run[strip] && count == kSteps) {
          const int64_t row = rows[0];
#pragma GCC unroll 8
          for (int64_t p = 0; p < kSteps; ++p) {
            if (strip % 2 == 0) __builtin_prefetch(steps[p] + row + ahead);
            std::memcpy(to + p * kTileRows, steps[p] + row, kTileRows * sizeof(T));
          }
          continue;
        }
        for (int r = 0; r < kTileRows; ++r) {
          for (int64_t p = 0; p < count; ++p) to[p * kTileRows + r] = steps[p][rows[r]];
        }
      }
    }
  }

  const Product<T>& product_;
  OffsetTables& tables_;
  int64_t strip_;
  OffsetTable<kBlockRows> copy_rows_;
  OffsetTable<kMaxRun> copy_depth_;
  std::optional<Scratch<T>> copy_;
};

/// The panels of one block of B, each either in place or packed.
template <class T>
class Panels {
 public:
  Panels(const TileKernels<T>& kernels, const Product<T>& product, const GemmTask& task,
         int64_t max_depth, int64_t max_columns)
      : kernels_(kernels),
        product_(product),
        packs_all_(packing_pays(kernels, product, task)),
        packed_(max_depth * (packs_all_                ? round_up(max_columns, kernels.lanes)
                             : is_ragged(task.columns) ? kernels.widest_panel
                                                       : 0)) {}

  void load(Interval depth, Interval columns) {
    depth_ = depth;
    first_packed_ = packs_all_           ? columns.begin
                    : is_ragged(columns) ? columns.begin + kernels_.last_panel(columns.size())
                                         : columns.end;
    if (first_packed_ == columns.end) return;
    pack_panels(kernels_, product_, depth, {first_packed_, columns.end}, packed_.data());
  }

  /// Points `panel` at its columns from `column` on, and its rows from `step` on.
  void select(int64_t step, int64_t column, PanelProduct<T>& panel) {
    const int64_t width = (panel.columns + kernels_.lanes - 1) & -kernels_.lanes;
    if (product_.b_is_packed) {
      const int64_t depth = product_.a_depth.size();
      panel.b = product_.b + column * depth + step * width;
      panel.b_stride = width;
      panel.b_ahead = width * depth;
    } else if (column < first_packed_) {
      panel.b = product_.b + step * product_.b_depth + column;
      panel.b_stride = product_.b_depth;
      panel.b_ahead = kernels_.panel_width;
    } else {
      panel.b =
          packed_.data() + (column - first_packed_) * depth_.size() + (step - depth_.begin) * width;
      panel.b_stride = width;
      panel.b_ahead = 0;
    }
  }

 private:
  /// Packing costs about as much as one more tile of rows. It saves some of each tile's time when
  /// B's rows straddle cache lines, and more when they lie far apart.
  static bool packing_pays(const TileKernels<T>& kernels, const Product<T>& product,
                           const GemmTask& task) {
    if (product.b_is_packed) return false;
    if (product.b_column != 1) return true;
    const bool aligned =
        reinterpret_cast<std::uintptr_t>(product.b) / sizeof(T) % kernels.lanes == 0 &&
        product.b_depth % kernels.lanes == 0;
    if (aligned && product.b_depth <= kernels.widest_panel) return false;
    constexpr int64_t kFirstLevel = 32768 / sizeof(T);
    const bool is_small = product.b_depth * task.depth.size() <= kFirstLevel;
    return task.rows.size() > (is_small ? 2 * kBlockRows : kBlockRows / 2);
  }

  /// The last panel of such columns must be packed, since the tiles read whole vectors.
  bool is_ragged(Interval columns) const {
    return !product_.b_is_packed && columns.size() % kernels_.lanes != 0;
  }

  const TileKernels<T>& kernels_;
  const Product<T>& product_;
  bool packs_all_;
  Interval depth_ = {};
  int64_t first_packed_ = 0;
  Workspace<T> packed_;
};

/// Multiplies the task's rows of A by the block of B that `panels` holds.
template <class T>
void multiply_block(const TileKernels<T>& kernels, const Product<T>& product, const GemmTask& task,
                    Interval depth, Interval columns, int64_t run, Panels<T>& panels,
                    OffsetTables& tables) {
  LeftBlocks<T> blocks(product, run, columns.size(), tables);
  PanelProduct<T> panel;
  for (int64_t i = task.rows.begin; i < task.rows.end; i += kBlockRows) {
    panel.rows = std::min(kBlockRows, task.rows.end - i);
    panel.c_rows = tables.c_rows.of(product.c_rows, i, panel.rows);
    for (int64_t p = depth.begin; p < depth.end; p += run) {
      panel.depth = std::min(run, depth.end - p);
      panel.accumulate = product.accumulate || p != task.depth.begin;
      const bool is_last = p + panel.depth == task.depth.end;
      blocks.select(i, p, panel);
      for (int64_t j = columns.begin; j < columns.end; j += panel.columns) {
        panel.columns = kernels.next_panel(columns.end - j);
        panel.c = product.c + j;
        panel.epilogue = is_last ? product.epilogue.from(j) : Epilogue<T>();
        panels.select(p, j, panel);
        kernels.multiply_panel(panel);
      }
    }
  }
}

template <class T>
void multiply_by_tiles(const TileKernels<T>& kernels, const Product<T>& product,
                       const GemmTask& task, OffsetTables& tables) {
  constexpr int64_t kBlockSize = kBlockBytes / sizeof(T);
  // With few rows the time goes in reading B, which is fastest along a few of its rows at a time.
  const bool streams_b = product.a_rows.size() <= 2 * kTileRows && product.b_column == 1 &&
                         product.columns > 2 * kernels.panel_width &&
                         product.columns * task.depth.size() > kBlockSize;
  const int64_t run = even_part(task.depth.size(), streams_b ? kMaxRun / 4 : kMaxRun);
  int64_t width = task.columns.size();
  int64_t height = task.depth.size();
  const bool is_read_once = product.b_is_packed && task.rows.size() <= kBlockRows;
  if (width * height > kBlockSize && !is_read_once) {
    width = round_up(even_part(width, kBlockSize / run), kernels.panel_width);
    height = std::max<int64_t>(1, kBlockSize / (width * run)) * run;
  }
  Panels<T> panels(kernels, product, task, height,
                   std::min(task.columns.size(), width + kernels.lanes));
  const int64_t last_panel = task.columns.begin + kernels.last_panel(task.columns.size());
  for (Interval columns = {0, task.columns.begin}; columns.end < task.columns.end;) {
    const int64_t j = columns.end;
    columns = {j, j + width > last_panel ? task.columns.end : j + width};
    for (int64_t p = task.depth.begin; p < task.depth.end; p += height) {
      const Interval depth = {p, std::min(p + height, task.depth.end)};
      panels.load(depth, columns);
      multiply_block(kernels, product, task, depth, columns, run, panels, tables);
    }
  }
}

template <class T>
void multiply_by_dots(const TileKernels<T>& kernels, const Product<T>& product,
                      const GemmTask& task) {
  const int64_t depth = task.depth.size();
  const T* b = product.b + task.depth.begin * product.b_depth;
  int64_t b_column = product.b_column;
  Workspace<T> columns(product.b_depth == 1 ? 0 : depth * product.columns);
  if (product.b_depth != 1) {
    kernels.transpose(b, product.b_depth, depth, product.columns, columns.data(), depth);
    b = columns.data();
    b_column = depth;
  }
  const int64_t a_stride = product.a_rows.stride();
  const int64_t c_stride = product.c_rows.stride();
  const int64_t block = product.columns == 1 ? task.rows.size() : 2 * kTileRows;
  for (int64_t i = task.rows.begin; i < task.rows.end; i += block) {
    const int64_t rows = std::min(block, task.rows.end - i);
    for (int64_t j = 0; j < product.columns; ++j) {
      kernels.dot_rows(product.a + i * a_stride + task.depth.begin, a_stride, rows,
                       b + j * b_column, depth, product.c + i * c_stride + j, c_stride);
    }
  }
  if (product.epilogue.is_empty()) return;
  for (int64_t i = task.rows.begin; i < task.rows.end; ++i) {
    T* row = product.c + i * c_stride;
    kernels.finish_row(row, 1, 0, product.columns, product.epilogue, row);
  }
}

/// A single row of A uses each element of B once, so B is best read in the order that it lies in.
template <class T>
bool suits_row_sums(const TileKernels<T>& kernels, const Product<T>& product) {
  return product.a_rows.size() == 1 && product.a_depth.is_contiguous() && product.b_column == 1 &&
         product.columns > kernels.panel_width && !product.accumulate && !product.b_is_packed;
}

template <class T>
void multiply_by_row_sums(const TileKernels<T>& kernels, const Product<T>& product,
                          const GemmTask& task) {
  constexpr int64_t kWidth = 4096 / sizeof(T);
  alignas(kAlignment) T sums[2][kWidth];  // The total, and the latest run.
  for (int64_t j = task.columns.begin; j < task.columns.end; j += kWidth) {
    const int64_t columns = std::min(kWidth, task.columns.end - j);
    for (int64_t p = task.depth.begin; p < task.depth.end; p += kMaxRun) {
      const bool is_first = p == task.depth.begin;
      kernels.sum_scaled_rows(product.b + p * product.b_depth + j, product.b_depth, columns,
                              product.a + p, std::min(kMaxRun, task.depth.end - p),
                              sums[is_first ? 0 : 1]);
      if (!is_first) kernels.finish_row(sums[0], 2, kWidth, columns, {}, sums[0]);
    }
    kernels.finish_row(sums[0], 1, 0, columns, product.epilogue.from(j), product.c + j);
  }
}

}  // namespace

template <class T>
void pack_panels(const TileKernels<T>& kernels, const Product<T>& product, Interval depth,
                 Interval columns, T* out) {
  const T* b = product.b + depth.begin * product.b_depth;
  if (product.b_column == 1) {
    return kernels.pack(b + columns.begin, product.b_depth, depth.size(), columns.size(), out);
  }
  for (int64_t j = columns.begin, count = 0; j < columns.end; j += count) {
    count = kernels.next_panel(columns.end - j);
    const int64_t width = round_up(count, kernels.lanes);
    if (count < width) std::fill_n(out, width * depth.size(), T(0));
    kernels.transpose(b + j * product.b_column, product.b_column, count, depth.size(), out, width);
    out += width * depth.size();
  }
}

// With very few columns, vectors are better spent along the depth.
template <class T>
bool suits_dot_products(const TileKernels<T>& kernels, const Product<T>& product) {
  const int64_t depth = product.a_depth.size();
  constexpr int64_t kCostOfSummingLanes = 6;
  return !product.accumulate && !product.b_is_packed && product.a_depth.is_contiguous() &&
         product.a_rows.is_regular() && product.c_rows.is_regular() &&
         product.columns < kernels.lanes &&
         product.columns * (2 * ceil_div(depth, kernels.lanes) + kCostOfSummingLanes) < depth;
}

template <class T>
void run_gemm_task(const TileKernels<T>& kernels, const Product<T>& product, const GemmTask& task,
                   OffsetTables& tables) {
  if (suits_dot_products(kernels, product)) {
    multiply_by_dots(kernels, product, task);
  } else if (suits_row_sums(kernels, product)) {
    multiply_by_row_sums(kernels, product, task);
  } else {
    multiply_by_tiles(kernels, product, task, tables);
  }
}

#define SUIRO_INSTANTIATE(T)                                                                   \
  template void pack_panels(const TileKernels<T>&, const Product<T>&, Interval, Interval, T*); \
  template bool suits_dot_products(const TileKernels<T>&, const Product<T>&);                  \
  template void run_gemm_task(const TileKernels<T>&, const Product<T>&, const GemmTask&,       \
                              OffsetTables&);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
