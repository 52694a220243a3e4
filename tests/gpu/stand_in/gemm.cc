// clang-format off
#include "optimized.h"
// clang-format on

#include "gemm.h"

#include <algorithm>
#include <bit>

namespace suiro::cuda::stand_in {
namespace {

constexpr std::int64_t kTileRows = 4;
constexpr std::int64_t kTileDepth = 256;

template <class T>
struct Tile {
  static constexpr std::int64_t kColumns = 64 / sizeof(T);
  using Vector [[gnu::vector_size(32)]] = T;
  union Row {
    Vector halves[2];
    T elements[kColumns];
  };
};

template <class T>
[[gnu::always_inline]] inline void sum_tile(const T* const* a, std::int64_t a_step,
                                            const typename Tile<T>::Row* b, std::int64_t depth,
                                            typename Tile<T>::Row* result) {
  typename Tile<T>::Vector sums[kTileRows][2] = {};
  for (std::int64_t p = 0; p < depth; ++p) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < kTileRows; ++i) {
      sums[i][0] += a[i][p * a_step] * b[p].halves[0];
      sums[i][1] += a[i][p * a_step] * b[p].halves[1];
    }
  }
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < kTileRows; ++i) {
    result[i].halves[0] = sums[i][0];
    result[i].halves[1] = sums[i][1];
  }
}

template <class T>
[[gnu::target("fma")]] void sum_tile_with_fma(const T* const* a, std::int64_t a_step,
                                              const typename Tile<T>::Row* b, std::int64_t depth,
                                              typename Tile<T>::Row* result) {
  sum_tile(a, a_step, b, depth, result);
}

}  // namespace

template <class T>
const T* widen(const void* data, std::int64_t count, Format format, std::vector<T>& storage) {
  if (format == Format::kFloat32 || format == Format::kFloat64) return static_cast<const T*>(data);
  storage.resize(count);
  T* wide = storage.data();
  for (std::int64_t i = 0; i < count; ++i) {
    // TF32 drops 13 bits, which bfloat16 does not have.
    const std::uint32_t bits = format == Format::kBfloat16
                                   ? std::uint32_t{static_cast<const std::uint16_t*>(data)[i]} << 16
                                   : static_cast<const std::uint32_t*>(data)[i];
    const bool is_finite = (bits & 0x7F800000) != 0x7F800000;
    wide[i] = std::bit_cast<float>(is_finite ? (bits + 0x1000) & ~0x1FFFU : bits);
  }
  return wide;
}

template <class T>
void add_product(std::int64_t rows, std::int64_t columns, std::int64_t depth, Strided<T> a,
                 Strided<T> b, T* c, std::int64_t c_row_stride) {
  const bool has_fma = __builtin_cpu_supports("fma");
  alignas(32) typename Tile<T>::Row panel[kTileDepth], sums[kTileRows];
  for (std::int64_t p0 = 0; p0 < depth; p0 += kTileDepth) {
    const std::int64_t deep = std::min(kTileDepth, depth - p0);
    for (std::int64_t j0 = 0; j0 < columns; j0 += Tile<T>::kColumns) {
      const std::int64_t wide = std::min(Tile<T>::kColumns, columns - j0);
      for (std::int64_t p = 0; p < deep; ++p) {
        const T* from = b.data + (p0 + p) * b.row_stride + j0 * b.column_stride;
        panel[p] = {};
        for (std::int64_t j = 0; j < wide; ++j) panel[p].elements[j] = from[j * b.column_stride];
      }
      for (std::int64_t i0 = 0; i0 < rows; i0 += kTileRows) {
        const T* starts[kTileRows];
        for (std::int64_t i = 0; i < kTileRows; ++i) {
          starts[i] = a.data + std::min(i0 + i, rows - 1) * a.row_stride + p0 * a.column_stride;
        }
        if (has_fma) {
          sum_tile_with_fma(starts, a.column_stride, panel, deep, sums);
        } else {
          sum_tile(starts, a.column_stride, panel, deep, sums);
        }
        for (std::int64_t i = 0; i < kTileRows && i0 + i < rows; ++i) {
          T* to = c + (i0 + i) * c_row_stride + j0;
          for (std::int64_t j = 0; j < wide; ++j) to[j] += sums[i].elements[j];
        }
      }
    }
  }
}

template const float* widen(const void*, std::int64_t, Format, std::vector<float>&);
template const double* widen(const void*, std::int64_t, Format, std::vector<double>&);
template void add_product(std::int64_t, std::int64_t, std::int64_t, Strided<float>, Strided<float>,
                          float*, std::int64_t);
template void add_product(std::int64_t, std::int64_t, std::int64_t, Strided<double>,
                          Strided<double>, double*, std::int64_t);

}  // namespace suiro::cuda::stand_in
