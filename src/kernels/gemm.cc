#include "kernels/gemm.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "core/parallel.h"
#include "kernels/gemm_tiles.h"
#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// A sum is formed in runs of at most this many terms. That bounds its rounding error, and keeps
/// a panel of B in the first- or second-level cache while every tile of a block uses it.
constexpr int64_t kMaxRun = 256;
/// Rows of A that stay in the second-level cache while the panels of B pass by.
constexpr int64_t kBlockRows = 16 * kTileRows;
/// The block of B that stays in the second-level cache while all the rows of A pass by.
constexpr int64_t kBlockBytes = 256 * 1024;
/// Roughly the time of one vector multiply-add, or of moving one vector between caches.
constexpr double kNanosPerVector = 0.25;

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }
/// The size of the fewest equal parts of at most `limit` that cover `size`.
constexpr int64_t even_part(int64_t size, int64_t limit) {
  return size <= limit ? size : ceil_div(size, ceil_div(size, limit));
}

struct Range {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

/// Part `index` of [0, size) cut into `count` parts at multiples of `unit`.
Range part_of(int64_t size, int64_t unit, int64_t index, int64_t count) {
  if (count == 1) return {0, size};
  const int64_t units = ceil_div(size, unit);
  return {units * index / count * unit, std::min(size, units * (index + 1) / count * unit)};
}

/// What one thread computes in one go.
struct Task {
  Range rows;
  Range columns;
  Range depth;
};

/// Some offsets of an axis, kept from one block or product of a batch to the next, and padded as
/// PanelProduct asks.
template <int64_t kCapacity>
class OffsetTable {
 public:
  const int64_t* of(const StridedAxis& axis, int64_t first, int64_t count) {
    if (first != first_ || count != count_) {
      first_ = first;
      count_ = count;
      axis.offsets(first, count, offsets_);
      std::fill_n(offsets_ + count, kTileRows - 1, offsets_[count - 1]);
    }
    return offsets_;
  }

 private:
  int64_t first_ = 0;
  int64_t count_ = 0;
  int64_t offsets_[kCapacity + kTileRows];
};

struct OffsetTables {
  OffsetTable<kBlockRows> a_rows;
  OffsetTable<kBlockRows> c_rows;
  OffsetTable<kMaxRun> a_depth;
};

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
  Panels(const TileKernels<T>& kernels, const Product<T>& product, const Task& task,
         int64_t max_depth, int64_t max_columns)
      : kernels_(kernels),
        product_(product),
        packs_all_(packing_pays(kernels, product, task)),
        packed_(max_depth * (packs_all_ ? round_up(max_columns, kernels.lanes)
                             : task.columns.size() % kernels.lanes != 0 ? kernels.panel_width
                                                                        : 0)) {}

  void load(Range depth, Range columns) {
    depth_ = depth;
    // A ragged panel is always packed, since the tiles read whole vectors.
    const bool ragged = columns.size() % kernels_.lanes != 0;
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
                           const Task& task) {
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
  Range depth_ = {};
  int64_t first_packed_ = 0;
  Workspace<T> packed_;
};

/// Multiplies the task's rows of A by the block of B that `panels` holds.
template <class T>
void multiply_block(const TileKernels<T>& kernels, const Product<T>& product, const Task& task,
                    Range depth, Range columns, int64_t run, Panels<T>& panels,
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
void multiply_by_tiles(const TileKernels<T>& kernels, const Product<T>& product, const Task& task,
                       OffsetTables& tables) {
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
    const Range columns = {j, std::min(j + width, task.columns.end)};
    for (int64_t p = task.depth.begin; p < task.depth.end; p += height) {
      const Range depth = {p, std::min(p + height, task.depth.end)};
      panels.load(depth, columns);
      multiply_block(kernels, product, task, depth, columns, run, panels, tables);
    }
  }
}

/// With very few columns, vectors are better spent along the depth.
template <class T>
bool suits_dot_products(const TileKernels<T>& kernels, const Product<T>& product) {
  const int64_t depth = product.a_depth.size();
  constexpr int64_t kCostOfSummingLanes = 6;
  return !product.accumulate && product.a_depth.is_contiguous() && product.a_rows.is_regular() &&
         product.c_rows.is_regular() && product.columns < kernels.lanes &&
         product.columns * (2 * ceil_div(depth, kernels.lanes) + kCostOfSummingLanes) < depth;
}

template <class T>
void multiply_by_dots(const TileKernels<T>& kernels, const Product<T>& product, const Task& task) {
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
                          const Task& task) {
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

/// Into how many slices to cut a sum that is long beside the result's size. Each gives a partial
/// result, so the choice must not depend on the number of threads.
int64_t depth_slices(int64_t rows, int64_t columns, int64_t depth) {
  constexpr int64_t kMaxSlices = 32;
  if (depth < 2 * kMaxRun) return 1;
  const int64_t length = std::max({kMaxRun, 4 * std::max(rows, columns), 65536 / (rows * columns)});
  return static_cast<int64_t>(std::bit_floor(
      static_cast<std::uint64_t>(std::clamp<int64_t>(depth / length, 1, kMaxSlices))));
}

struct Grid {
  int64_t rows = 1;
  int64_t columns = 1;
};

/// The cut of the result into `parts` whose largest takes least time to compute and to read for.
Grid choose_grid(int64_t rows, int64_t columns, int64_t lanes, int64_t parts) {
  Grid best;
  int64_t least = -1;
  for (int64_t across = 1; across <= parts; ++across) {
    const Grid grid = {std::min(parts / across, ceil_div(rows, 2)),
                       std::min(across, ceil_div(columns, lanes))};
    const int64_t height = round_up(ceil_div(rows, grid.rows), 2);
    const int64_t vectors = ceil_div(ceil_div(columns, lanes), grid.columns);
    // Rows are preferred: the ops before and after split their work that way.
    const int64_t cost = height * (vectors * lanes + lanes / 2) + 4 * vectors * lanes;
    if (least < 0 || cost < least) {
      least = cost;
      best = grid;
    }
  }
  return best;
}

template <class T>
void finish_rows(const TileKernels<T>& kernels, const Product<T>& product, const T* parts,
                 int64_t slices) {
  const int64_t rows = product.a_rows.size();
  const int64_t columns = product.columns;
  const double nanos =
      kNanosPerVector * 4 * static_cast<double>(slices * ceil_div(columns, kernels.lanes));
  parallel_for(rows, nanos, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      int64_t offset = 0;
      product.c_rows.offsets(i, 1, &offset);
      kernels.finish_row(parts + i * columns, slices, rows * columns, columns, product.epilogue,
                         product.c + offset);
    }
  });
}

/// About the time of a product for each step of its depth, in vector operations.
int64_t cost_of(int64_t rows, int64_t columns, int64_t depth, bool transposes_b, int64_t lanes) {
  if (columns == 1 && transposes_b) return ceil_div(rows, lanes) * 2;
  const int64_t vectors = ceil_div(columns, lanes);
  // A tile of one vector waits for its loads.
  const int64_t per_row = vectors == 1 ? 5 : 4 * vectors;
  // Transposing an operand that is not in the cache also waits for it, which the tiles would not.
  const int64_t per_transposed = columns * depth > 2 * kBlockBytes ? 20 : 9;
  return round_up(rows, 2) * per_row / 4 + (transposes_b ? per_transposed * vectors : 0);
}

/// Whether to compute the transposed result instead, as b' a', so that vectors run along the
/// longer side or the smaller operand is the one that is transposed.
bool prefers_transposed(const GemmShape& s, int64_t lanes) {
  if (s.rows == 1 || s.columns == 1) return s.rows == 1 ? s.transpose_b : s.transpose_a;
  constexpr int64_t kCostOfTransposing = 10;
  const int64_t saved = cost_of(s.rows, s.columns, s.depth, s.transpose_b, lanes) -
                        cost_of(s.columns, s.rows, s.depth, !s.transpose_a, lanes);
  return saved > 0 && saved * s.depth > kCostOfTransposing * s.rows * s.columns / lanes + 200;
}

template <class T>
Product<T> product_of(const GemmShape& s, const T* a, const T* b, T* c) {
  return {.a = a,
          .a_rows = {s.rows, s.transpose_a ? 1 : s.depth},
          .a_depth = {s.depth, s.transpose_a ? s.rows : 1},
          .b = b,
          .b_depth = s.transpose_b ? 1 : s.columns,
          .b_column = s.transpose_b ? s.depth : 1,
          .columns = s.columns,
          .c = c,
          .c_rows = {s.rows, s.columns},
          .batch_steps = {s.rows * s.depth, s.depth * s.columns, s.rows * s.columns}};
}

template <class T>
void gemm_transposed(const GemmShape& s, const T* a, const T* b, T* c,
                     const Epilogue<T>& epilogue) {
  const GemmShape swapped = {s.columns, s.rows, s.depth, !s.transpose_b, !s.transpose_a};
  if (s.rows == 1 || s.columns == 1) {
    multiply(product_of(swapped, b, a, c));
  } else {
    Workspace<T> result(s.rows * s.columns);
    multiply(product_of(swapped, b, a, result.data()));
    constexpr int64_t kStrip = 64;
    parallel_for(ceil_div(s.rows, kStrip), 0.1 * static_cast<double>(kStrip * s.columns),
                 [&](int64_t begin, int64_t end) {
                   const int64_t first = begin * kStrip;
                   transpose_matrix(result.data() + first, s.rows, s.columns,
                                    std::min(s.rows, end * kStrip) - first, c + first * s.columns,
                                    s.columns);
                 });
  }
  apply_epilogue(epilogue, c, s.rows, s.columns);
}

}  // namespace

template <class T>
void multiply(const Product<T>& product, const GemmBatch& batch) {
  const TileKernels<T>& kernels = tile_kernels<T>();
  const int64_t rows = product.a_rows.size();
  const int64_t columns = product.columns;
  const int64_t depth = product.a_depth.size();
  if (rows == 0 || columns == 0 || batch.count == 0) return;
  if (depth == 0) {
    Workspace<T> zeros(columns);
    std::fill_n(zeros.data(), columns, T(0));
    for (int64_t i = 0; i < batch.count * rows; ++i) {
      int64_t offset = 0;
      product.c_rows.offsets(i % rows, 1, &offset);
      kernels.finish_row(zeros.data(), 1, 0, columns, product.epilogue,
                         product.c + i / rows * product.batch_steps.c + offset);
    }
    return;
  }

  const int64_t slices =
      batch.is_single() && !product.accumulate ? depth_slices(rows, columns, depth) : 1;
  Workspace<T> parts(slices > 1 ? slices * rows * columns : 0);
  Product<T> sliced = product;
  if (slices > 1) {
    sliced.c = parts.data();
    sliced.c_rows = {rows, columns};
    sliced.epilogue = {};
    sliced.batch_steps = {0, 0, rows * columns};
  }
  const bool by_dots = suits_dot_products(kernels, sliced);
  const double nanos =
      kNanosPerVector * static_cast<double>(depth / slices + 4) *
      (by_dots ? static_cast<double>(2 * rows * columns) / static_cast<double>(kernels.lanes)
               : static_cast<double>((rows + 2) * ceil_div(columns, kernels.lanes)));

  constexpr double kLeastNanosForThread = 2000;
  const int64_t pieces = batch.count * slices;
  Grid grid;
  if (nanos >= 2 * kLeastNanosForThread && pieces < 4 * int64_t{thread_count()}) {
    const int64_t threads = thread_count();
    const int64_t wanted = pieces % threads == 0 ? 1 : threads / std::gcd(pieces, threads);
    const auto useful = static_cast<int64_t>(std::min(nanos / kLeastNanosForThread, 1e6));
    grid = choose_grid(rows, columns, kernels.lanes, std::min(wanted, useful));
  }
  const int64_t cells = grid.rows * grid.columns;

  const auto run_tasks = [&](int64_t begin, int64_t end) {
    Product<T> own = sliced;
    OffsetTables tables;
    for (int64_t index = begin; index < end; ++index) {
      const int64_t piece = cells == 1 ? index : index / cells;
      const int64_t cell = index - piece * cells;
      own.a = sliced.a + (batch.a_indices ? batch.a_indices[piece] : piece) * sliced.batch_steps.a;
      own.b = sliced.b + (batch.b_indices ? batch.b_indices[piece] : piece) * sliced.batch_steps.b;
      own.c = sliced.c + piece * sliced.batch_steps.c;
      const Task task = {part_of(rows, 2, cell / grid.columns, grid.rows),
                         part_of(columns, kernels.lanes, cell % grid.columns, grid.columns),
                         part_of(depth, 1, piece, slices)};
      if (by_dots) {
        multiply_by_dots(kernels, own, task);
      } else if (suits_row_sums(kernels, own)) {
        multiply_by_row_sums(kernels, own, task);
      } else {
        multiply_by_tiles(kernels, own, task, tables);
      }
    }
  };
  if (pieces * cells == 1) return run_tasks(0, 1);
  parallel_for(pieces * cells, nanos / static_cast<double>(cells), run_tasks);
  if (slices > 1) finish_rows(kernels, product, parts.data(), slices);
}

template <class T>
void gemm(const GemmShape& shape, const T* a, const T* b, T* c, const Epilogue<T>& epilogue,
          const GemmBatch& batch) {
  if (shape.rows == 0 || shape.columns == 0) return;
  GemmShape s = shape;
  // A vector lies in memory the same either way, so each is taken in the form that suits it.
  if (s.rows == 1 || s.depth == 1) s.transpose_a = false;
  if (s.columns == 1) s.transpose_b = true;
  if (s.depth == 1) s.transpose_b = false;
  if (batch.is_single() && prefers_transposed(s, tile_kernels<T>().lanes)) {
    return gemm_transposed(s, a, b, c, epilogue);
  }
  Product<T> product = product_of(s, a, b, c);
  product.epilogue = epilogue;
  multiply(product, batch);
}

template <class T>
void transpose_matrix(const T* in, int64_t in_stride, int64_t rows, int64_t columns, T* out,
                      int64_t out_stride) {
  // Blocks of columns keep the rows being written in the first-level cache.
  constexpr int64_t kBlock = 128;
  const TileKernels<T>& kernels = tile_kernels<T>();
  for (int64_t j = 0; j < columns; j += kBlock) {
    kernels.transpose(in + j, in_stride, rows, std::min(kBlock, columns - j), out + j * out_stride,
                      out_stride);
  }
}

template <class T>
void apply_epilogue(const Epilogue<T>& epilogue, T* c, int64_t rows, int64_t columns) {
  if (epilogue.is_empty()) return;
  const TileKernels<T>& kernels = tile_kernels<T>();
  for (int64_t i = 0; i < rows; ++i, c += columns)
    kernels.finish_row(c, 1, 0, columns, epilogue, c);
}

#define SUIRO_INSTANTIATE(T)                                                        \
  template void multiply(const Product<T>&, const GemmBatch&);                      \
  template void gemm(const GemmShape&, const T*, const T*, T*, const Epilogue<T>&,  \
                     const GemmBatch&);                                             \
  template void transpose_matrix(const T*, int64_t, int64_t, int64_t, T*, int64_t); \
  template void apply_epilogue(const Epilogue<T>&, T*, int64_t, int64_t);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
