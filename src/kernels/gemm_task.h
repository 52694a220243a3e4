// One thread's share of a matrix product, cut into blocks that fit the caches.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/gemm.h"
#include "kernels/gemm_tiles.h"
#include "kernels/interval.h"

namespace suiro::kernels {

/// A sum is formed in runs of at most this many terms. That bounds its rounding error, and keeps
/// a panel of B in the first- or second-level cache while every tile of a block uses it.
constexpr std::int64_t kMaxRun = 256;
/// Rows of A that stay in the second-level cache while the panels of B pass by.
constexpr std::int64_t kBlockRows = 16 * kTileRows;
/// The block of B that stays in the second-level cache while all the rows of A pass by.
constexpr std::int64_t kBlockBytes = 256 * 1024;

/// What one thread computes in one go.
struct GemmTask {
  Interval rows;
  Interval columns;
  Interval depth;
};

/// Some offsets of an axis, kept from one block or product of a batch to the next, and padded as
/// PanelProduct asks.
template <std::int64_t kCapacity>
class OffsetTable {
 public:
  const std::int64_t* of(const StridedAxis& axis, std::int64_t first, std::int64_t count) {
    if (first != first_ || count != count_) {
      first_ = first;
      count_ = count;
      axis.offsets(first, count, offsets_);
      std::fill_n(offsets_ + count, kTileRows - 1, offsets_[count - 1]);
    }
    return offsets_;
  }

 private:
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  std::int64_t offsets_[kCapacity + kTileRows];
};

struct OffsetTables {
  OffsetTable<kBlockRows> a_rows;
  OffsetTable<kBlockRows> c_rows;
  OffsetTable<kMaxRun> a_depth;
};

/// Copies a block of B to panels that follow one another, each padded with zeros to whole vectors.
template <class T>
void pack_panels(const TileKernels<T>& kernels, const Product<T>& product, Interval depth,
                 Interval columns, T* out);

/// Whether the product is computed as dot products, which take about two loads for each vector.
template <class T>
bool suits_dot_products(const TileKernels<T>& kernels, const Product<T>& product);

/// `tables` may come from an earlier task, of a product with the same axes.
template <class T>
void run_gemm_task(const TileKernels<T>& kernels, const Product<T>& product, const GemmTask& task,
                   OffsetTables& tables);

}  // namespace suiro::kernels
