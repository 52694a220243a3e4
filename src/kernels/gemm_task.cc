#include "kernels/gemm_task.h"

#include <optional>

#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// The size of the fewest equal parts of at most `limit` that cover `size`.
constexpr int64_t even_part(int64_t size, int64_t limit) {
  return size <= limit ? size : ceil_div(size, ceil_div(size, limit));
}

/// The blocks of A. They are read in place, unless A is transposed with its rows so far apart that
/// they compete for the same few sets of the caches: then each is copied to rows that do not.
template <class T>
class LeftBlocks {
 public:
  LeftBlocks(const Product<T>& product, int64_t run, int64_t columns, OffsetTables& tables)
      : product_(product), tables_(tables) {
    constexpr int64_t kTroublesomeStride = 1024 / sizeof(T);
    if (product.a_rows.is_contiguous() && product.a_depth.is_regular() &&
        product.a_depth.stride() % kTroublesomeStride == 0 && run >= 32 && columns >= 128) {
      copy_.emplace(run * kStride);
    }
  }

  /// Points `panel`, whose sizes are set, at the block from `row` and `step` on.
  void select(int64_t row, int64_t step, PanelProduct<T>& panel) {
    if (!copy_) {
      panel.a = product_.a;
      panel.a_rows = tables_.a_rows.of(product_.a_rows, row, panel.rows);
      panel.a_depth = tables_.a_depth.of(product_.a_depth, step, panel.depth);
      return;
    }
    for (int64_t p = 0; p < panel.depth; ++p) {
      std::copy_n(product_.a + (step + p) * product_.a_depth.stride() + row, panel.rows,
                  copy_->data() + p * kStride);
    }
    panel.a = copy_->data();
    panel.a_rows = copy_tables_.a_rows.of({kBlockRows, 1}, 0, panel.rows);
    panel.a_depth = copy_tables_.a_depth.of({kMaxRun, kStride}, 0, panel.depth);
  }

 private:
  /// An odd number of cache lines.
  static constexpr int64_t kStride = kBlockRows + 64 / sizeof(T);

  const Product<T>& product_;
  OffsetTables& tables_;
  OffsetTables copy_tables_;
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
        packed_(max_depth * (packs_all_ ? round_up(max_columns, kernels.lanes)
                             : task.columns.size() % kernels.lanes != 0 ? kernels.panel_width
                                                                        : 0)) {}

  void load(Interval depth, Interval columns) {
    depth_ = depth;
    // A ragged panel is packed, since the tiles read whole vectors.
    const bool ragged = !product_.b_is_padded && columns.size() % kernels_.lanes != 0;
    first_packed_ = packs_all_ ? columns.begin
                    : ragged   ? columns.end - columns.size() % kernels_.panel_width
                               : columns.end;
    if (first_packed_ == columns.end) return;
    if (product_.b_column == 1) {
      kernels_.pack(element(depth.begin, first_packed_), product_.b_depth, depth.size(),
                    columns.end - first_packed_, packed_.data());
      return;
    }
    for (int64_t j = first_packed_; j < columns.end; j += kernels_.panel_width) {
      const int64_t count = std::min(kernels_.panel_width, columns.end - j);
      const int64_t width = round_up(count, kernels_.lanes);
      T* panel = packed_panel(j);
      if (count < width) std::fill_n(panel, width * depth.size(), T(0));
      kernels_.transpose(element(depth.begin, j), product_.b_column, count, depth.size(), panel,
                         width);
    }
  }

  /// Points `panel` at its columns from `column` on, and its rows from `step` on.
  void select(int64_t step, int64_t column, PanelProduct<T>& panel) {
    if (column < first_packed_) {
      panel.b = element(step, column);
      panel.b_stride = product_.b_depth;
      panel.b_ahead = kernels_.panel_width;
    } else {
      panel.b_stride = (panel.columns + kernels_.lanes - 1) & -kernels_.lanes;
      panel.b = packed_panel(column) + (step - depth_.begin) * panel.b_stride;
      panel.b_ahead = 0;
    }
  }

 private:
  /// Packing costs about as much as one more tile of rows, and saves a little on each tile when
  /// B's rows are far apart or straddle cache lines.
  static bool packing_pays(const TileKernels<T>& kernels, const Product<T>& product,
                           const GemmTask& task) {
    if (product.b_column != 1) return true;
    const bool aligned =
        reinterpret_cast<std::uintptr_t>(product.b) / sizeof(T) % kernels.lanes == 0 &&
        product.b_depth % kernels.lanes == 0;
    if (aligned && product.b_depth <= kernels.panel_width) return false;
    return task.rows.size() > 2 * kBlockRows;
  }

  const T* element(int64_t step, int64_t column) const {
    return product_.b + step * product_.b_depth + column * product_.b_column;
  }
  T* packed_panel(int64_t column) {
    return packed_.data() + (column - first_packed_) * depth_.size();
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
      for (int64_t j = columns.begin; j < columns.end; j += kernels.panel_width) {
        panel.columns = std::min(kernels.panel_width, columns.end - j);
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
  if (width * height > kBlockSize) {
    width = round_up(even_part(width, kBlockSize / run), kernels.panel_width);
    height = std::max<int64_t>(1, kBlockSize / (width * run)) * run;
  }
  Panels<T> panels(kernels, product, task, height, width);
  for (int64_t j = task.columns.begin; j < task.columns.end; j += width) {
    const Interval columns = {j, std::min(j + width, task.columns.end)};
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
         product.columns > kernels.panel_width && !product.accumulate;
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

// With very few columns, vectors are better spent along the depth.
template <class T>
bool suits_dot_products(const TileKernels<T>& kernels, const Product<T>& product) {
  const int64_t depth = product.a_depth.size();
  constexpr int64_t kCostOfSummingLanes = 6;
  return !product.accumulate && product.a_depth.is_contiguous() && product.a_rows.is_regular() &&
         product.c_rows.is_regular() && product.columns < kernels.lanes &&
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

#define SUIRO_INSTANTIATE(T)                                                             \
  template bool suits_dot_products(const TileKernels<T>&, const Product<T>&);            \
  template void run_gemm_task(const TileKernels<T>&, const Product<T>&, const GemmTask&, \
                              OffsetTables&);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
