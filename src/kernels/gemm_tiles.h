// The vector code of matrix products. Blocking and threading are left to its callers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/epilogue.h"

namespace suiro::kernels {

/// The rows of the result that are kept in registers at once.
inline constexpr int kTileRows = 6;

/// Some rows of A times one panel of B: a strip of columns as wide as the registers hold. A is
/// read in place, as a[a_rows[i] + a_depth[p]]. Both tables of rows are followed by kTileRows - 1
/// copies of their last entry.
template <class T>
struct PanelProduct {
  const T* a;
  const std::int64_t* a_rows;
  const std::int64_t* a_depth;
  const T* b;  ///< Each row is readable up to a whole number of vectors.
  std::int64_t b_stride;
  std::int64_t b_ahead;  ///< How far on the next panel lies, to be prefetched.
  T* c;
  const std::int64_t* c_rows;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  bool accumulate;  ///< Adds to what c holds.
  Epilogue<T> epilogue;
};

template <class T>
struct TileKernels {
  std::int64_t lanes;
  std::int64_t panel_width;
  std::int64_t widest_panel;

  /// Where the last panel of `columns` begins. It alone may be narrower or wider than panel_width.
  std::int64_t last_panel(std::int64_t columns) const {
    return std::max<std::int64_t>(0, columns - widest_panel + panel_width - 1) & -panel_width;
  }
  /// The width of the next panel, with `left` columns to go.
  std::int64_t next_panel(std::int64_t left) const {
    return left <= widest_panel ? left : panel_width;
  }

  void (*multiply_panel)(const PanelProduct<T>& product);
  /// Copies a block into panels that follow one another. The last is padded with zeros to whole
  /// vectors.
  void (*pack)(const T* b, std::int64_t stride, std::int64_t depth, std::int64_t columns, T* out);
  /// See transpose_matrix().
  void (*transpose)(const T* in, std::int64_t in_stride, std::int64_t rows, std::int64_t columns,
                    T* out, std::int64_t out_stride);
  /// out[i * out_stride] = the dot product of `x` and row i of `a`.
  void (*dot_rows)(const T* a, std::int64_t a_stride, std::int64_t rows, const T* x,
                   std::int64_t depth, T* out, std::int64_t out_stride);
  /// out = the sum of row p of `b` times x[p]. `out` is aligned, and has room for whole vectors.
  void (*sum_scaled_rows)(const T* b, std::int64_t b_stride, std::int64_t columns, const T* x,
                          std::int64_t depth, T* out);
  /// out = epilogue(the sum of `count` rows, `stride` apart). `out` may be the first of them.
  void (*finish_row)(const T* parts, std::int64_t count, std::int64_t stride, std::int64_t columns,
                     const Epilogue<T>& epilogue, T* out);
};

/// Those for this processor.
template <class T>
const TileKernels<T>& tile_kernels();
template <>
const TileKernels<float>& tile_kernels();
template <>
const TileKernels<double>& tile_kernels();

}  // namespace suiro::kernels
