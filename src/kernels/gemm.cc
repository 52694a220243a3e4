// Chooses the form of a product, and shares it out among threads.
#include "kernels/gemm.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/parallel.h"
#include "core/thread_share.h"
#include "kernels/gemm_task.h"
#include "kernels/workspace.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// Roughly the time of one vector multiply-add, or of moving one vector between caches.
constexpr double kNanosPerVector = 0.25;

/// Part `index` of [0, size) cut into `count` parts at multiples of `unit`.
Interval part_of(int64_t size, int64_t unit, int64_t index, int64_t count) {
  if (count == 1) return {0, size};
  const int64_t units = ceil_div(size, unit);
  return {units * index / count * unit, std::min(size, units * (index + 1) / count * unit)};
}

/// Part `index` of `columns` cut into `count` parts between the panels of a packed operand.
template <class T>
Interval panels_of(const TileKernels<T>& kernels, int64_t columns, int64_t index, int64_t count) {
  const int64_t last = kernels.last_panel(columns);
  const Interval part = part_of(last + kernels.panel_width, kernels.panel_width, index, count);
  return {part.begin, part.end > last ? columns : part.end};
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
/// Columns are cut between `strips` of `width`. Costs are in multiply-adds for each step of depth.
template <class T>
Grid choose_grid(const Product<T>& product, int64_t depth, int64_t strips, int64_t width,
                 int64_t parts) {
  // Bringing an element from beyond a core's own caches.
  constexpr int64_t kFetching = 16;
  const int64_t rows = product.a_rows.size();
  // The ops before and after split a batch by its rows. In a weight's gradient, the batch is the
  // depth, so both operands lie all over the cores.
  const bool is_batch = product.a_rows.stride() != 1;
  const bool is_cached = is_batch && product.columns * depth * sizeof(T) <= 2 * kBlockBytes;
  const int64_t reading = !is_cached ? kFetching : product.b_is_packed ? 2 : 4;
  Grid best;
  int64_t least = -1;
  for (int64_t across = 1; across <= parts; ++across) {
    const Grid grid = {std::min(parts / across, ceil_div(rows, 2)), std::min(across, strips)};
    const int64_t height = round_up(ceil_div(rows, grid.rows), 2);
    const int64_t columns = ceil_div(strips, grid.columns) * width;
    int64_t cost = height * (columns + width / 2) + reading * columns;
    if (!is_batch || grid.columns > 1) cost += kFetching * height;
    if (grid.columns > 1) cost += kFetching * height * columns / depth;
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

/// The shape of b' a'.
GemmShape swapped_shape(const GemmShape& s) {
  return {s.columns, s.rows, s.depth, !s.transpose_b, !s.transpose_a};
}

/// Along a shorter side, a product may be summed as dot products, by rows or in shorter runs.
template <class T>
bool is_long_side(int64_t size) {
  return size >= std::max<int64_t>(tile_kernels<T>().lanes, 2 * kTileRows + 1);
}

template <class T>
void gemm_transposed(const GemmShape& s, const T* a, const T* b, T* c,
                     const Epilogue<T>& epilogue) {
  const GemmShape swapped = swapped_shape(s);
  if (s.rows == 1 || s.columns == 1) {
    multiply(product_of(swapped, b, a, c));
    apply_epilogue(epilogue, c, s.rows, s.columns);
  } else {
    Workspace<T> result(s.rows * s.columns);
    multiply(product_of(swapped, b, a, result.data()));
    constexpr int64_t kStrip = 64;
    parallel_for(ceil_div(s.rows, kStrip), 0.1 * static_cast<double>(kStrip * s.columns),
                 [&](int64_t begin, int64_t end) {
                   const int64_t first = begin * kStrip;
                   const int64_t rows = std::min(s.rows, end * kStrip) - first;
                   T* out = c + first * s.columns;
                   transpose_matrix(result.data() + first, s.rows, s.columns, rows, out, s.columns);
                   apply_epilogue(epilogue, out, rows, s.columns);
                 });
  }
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
    const double nanos = 5 + 0.1 * static_cast<double>(columns);
    parallel_for(batch.count * rows, nanos, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        int64_t offset = 0;
        product.c_rows.offsets(i % rows, 1, &offset);
        kernels.finish_row(zeros.data(), 1, 0, columns, product.epilogue,
                           product.c + i / rows * product.batch_steps.c + offset);
      }
    });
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
  const std::int64_t slice_depth = depth / slices;
  const double nanos =
      kNanosPerVector * static_cast<double>(slice_depth + 4) *
      (by_dots ? static_cast<double>(2 * rows * columns) / static_cast<double>(kernels.lanes)
               : static_cast<double>((rows + 2) * ceil_div(columns, kernels.lanes)));

  constexpr double kLeastNanosForThread = 2000;
  const int64_t pieces = batch.count * slices;
  const bool is_packed = product.b_is_packed;
  Grid grid;
  if (nanos >= 2 * kLeastNanosForThread) {
    const int64_t threads = threads_for(nanos * static_cast<double>(pieces));
    const int64_t wanted = pieces >= 4 * threads ? 1 : threads / std::gcd(pieces, threads);
    const auto useful = static_cast<int64_t>(std::min(nanos / kLeastNanosForThread, 1e6));
    const int64_t width = is_packed ? kernels.panel_width : kernels.lanes;
    const int64_t strips =
        is_packed ? kernels.last_panel(columns) / width + 1 : ceil_div(columns, width);
    grid = choose_grid(product, slice_depth, strips, width, std::min(wanted, useful));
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
      const int64_t across = cell % grid.columns;
      const GemmTask task = {part_of(rows, 2, cell / grid.columns, grid.rows),
                             is_packed ? panels_of(kernels, columns, across, grid.columns)
                                       : part_of(columns, kernels.lanes, across, grid.columns),
                             part_of(depth, 1, piece, slices)};
      run_gemm_task(kernels, own, task, tables);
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
int64_t packed_size(const GemmShape& shape) {
  return shape.depth * round_up(shape.columns, tile_kernels<T>().lanes);
}

template <class T>
void pack_right(const GemmShape& shape, const T* b, T* packed) {
  const TileKernels<T>& kernels = tile_kernels<T>();
  const Product<T> product = product_of<T>(shape, nullptr, b, nullptr);
  const int64_t panels = kernels.last_panel(shape.columns) / kernels.panel_width + 1;
  const double nanos = 0.2 * static_cast<double>(shape.depth * kernels.panel_width);
  parallel_for(panels, nanos, [&](int64_t begin, int64_t end) {
    // More panels at once would be too many streams of writes.
    constexpr int64_t kPanelsAtOnce = 8;
    for (int64_t panel = begin; panel < end; panel += kPanelsAtOnce) {
      const int64_t stop = std::min(end, panel + kPanelsAtOnce);
      const Interval columns = {panel * kernels.panel_width,
                                stop == panels ? shape.columns : stop * kernels.panel_width};
      pack_panels(kernels, product, {0, shape.depth}, columns,
                  packed + columns.begin * shape.depth);
    }
  });
}

template <class T>
void gemm_packed(const GemmShape& shape, const T* a, const T* packed, T* c,
                 const Epilogue<T>& epilogue) {
  Product<T> product = product_of(shape, a, packed, c);
  product.b_is_packed = true;
  product.epilogue = epilogue;
  multiply(product);
}

template <class T>
bool allows_packing(const GemmShape& shape) {
  if (shape.rows < 2 || shape.depth < 2 || !is_long_side<T>(shape.columns)) return false;
  const TileKernels<T>& kernels = tile_kernels<T>();
  if (is_long_side<T>(shape.rows) || !prefers_transposed(shape, kernels.lanes)) return true;
  const Product<T> swapped = product_of<T>(swapped_shape(shape), nullptr, nullptr, nullptr);
  return shape.transpose_b && !suits_dot_products(kernels, swapped);
}

template <class T>
bool allows_narrowing(const GemmShape& shape, int64_t columns) {
  GemmShape narrow = shape;
  narrow.columns = columns;
  return shape.transpose_b && allows_packing<T>(shape) && allows_packing<T>(narrow) &&
         depth_slices(shape.rows, shape.columns, shape.depth) ==
             depth_slices(shape.rows, columns, shape.depth);
}

template <class T>
bool allows_adding(const GemmShape& shape) {
  return shape.depth > 0 && shape.depth <= kMaxRun &&
         is_long_side<T>(std::min(shape.rows, shape.columns));
}

template <class T>
void gemm_adding(const GemmShape& shape, const T* a, const T* b, T* c) {
  Product<T> product = product_of(shape, a, b, c);
  product.accumulate = true;
  multiply(product);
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

#define SUIRO_INSTANTIATE(T)                                                               \
  template void multiply(const Product<T>&, const GemmBatch&);                             \
  template void gemm(const GemmShape&, const T*, const T*, T*, const Epilogue<T>&,         \
                     const GemmBatch&);                                                    \
  template bool allows_packing<T>(const GemmShape&);                                       \
  template bool allows_narrowing<T>(const GemmShape&, int64_t);                            \
  template int64_t packed_size<T>(const GemmShape&);                                       \
  template void pack_right(const GemmShape&, const T*, T*);                                \
  template void gemm_packed(const GemmShape&, const T*, const T*, T*, const Epilogue<T>&); \
  template bool allows_adding<T>(const GemmShape&);                                        \
  template void gemm_adding(const GemmShape&, const T*, const T*, T*);                     \
  template void transpose_matrix(const T*, int64_t, int64_t, int64_t, T*, int64_t);        \
  template void apply_epilogue(const Epilogue<T>&, T*, int64_t, int64_t);
SUIRO_INSTANTIATE(float)
SUIRO_INSTANTIATE(double)
#undef SUIRO_INSTANTIATE

}  // namespace suiro::kernels
