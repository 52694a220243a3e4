#include "formats/features.h"

#include <algorithm>

#include "core/dispatch.h"
#include "core/elements.h"
#include "core/fail.h"
#include "core/parallel.h"

namespace suiro::formats {
namespace {

/// "the feature 'label' (example 3)"
std::string describe(const FeatureColumn& column, std::int64_t row) {
  const Shape& shape = column.rows_shape;
  if (shape.rank() == 0) return fmt::format("the feature '{}'", column.key);
  if (shape.rank() == 1) return fmt::format("the feature '{}' at index {}", column.key, row);
  return fmt::format("the feature '{}' at index {}, step {}", column.key, row / shape[1],
                     row % shape[1]);
}

std::int64_t count_of(const FeatureColumn& column, std::int64_t row) {
  const FeatureValues& feature = column.rows[row];
  if (feature.dtype != column.dtype && !feature.is_missing()) {
    fail("{} is {}, but is declared as {}", describe(column, row), feature.dtype, column.dtype);
  }
  return feature.count;
}

/// Calls `fill(row)` for the rows that make up `out`, using threads.
template <class Fill>
void fill_rows(const FeatureColumn& column, const Tensor& out, const Fill& fill) {
  if (out.size() == 0) return;
  const auto rows = std::ssize(column.rows);
  const double nanos_a_value = column.dtype == float32 ? 0 : column.dtype == int64 ? 3 : 10;
  const double nanos_each =
      10 + nanos_a_value * static_cast<double>(out.size()) / static_cast<double>(rows) +
      0.1 * static_cast<double>(column.rows[0].bytes.size());
  parallel_for(rows, nanos_each, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) fill(row);
  });
}

}  // namespace

Tensor FeatureColumn::to_dense(const Shape& shape, const Tensor& fallback) const {
  const std::int64_t size = shape.size();
  require(fallback.size() == 0 || fallback.size() == size,
          "the feature '{}' has shape {}, but its default has shape {}", key, shape,
          fallback.shape());
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    if (rows[row].is_missing() && fallback.size() != size) {
      fail("{} is required but could not be found; give it a default_value", describe(*this, row));
    }
    if (!rows[row].is_missing() && count_of(*this, row) != size) {
      fail("{} has {} values, but its shape {} needs {}; if that varies, use VarLenFeature",
           describe(*this, row), count_of(*this, row), shape, size);
    }
  }
  Tensor out(dtype, rows_shape.concat(shape));
  fill_rows(*this, out, [&](std::int64_t row) {
    if (rows[row].is_missing()) copy_elements(fallback, 0, out, row * size, size);
    rows[row].copy_to(out, row * size);
  });
  return out;
}

Tensor FeatureColumn::to_padded(const Shape& item_shape, const Tensor& padding) const {
  require(padding.size() == 1, "the padding of the feature '{}' must be one value, not {}", key,
          padding.shape());
  const std::int64_t item_size = item_shape.size();
  std::int64_t longest = 0;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    const std::int64_t count = count_of(*this, row);
    if (count > 0 && (item_size == 0 || count % item_size != 0)) {
      fail("{} has {} values, which are not whole items of shape {}", describe(*this, row), count,
           item_shape);
    }
    longest = std::max(longest, count);
  }
  Tensor out(dtype, rows_shape.concat({longest == 0 ? 0 : longest / item_size}).concat(item_shape));
  dispatch<float, std::int64_t, std::string>(dtype, [&]<class T>() {
    fill_rows(*this, out, [&](std::int64_t row) {
      rows[row].copy_to(out, row * longest);
      T* values = out.data<T>() + row * longest;
      std::fill(values + rows[row].count, values + longest, *padding.data<T>());
    });
  });
  return out;
}

std::vector<std::int64_t> FeatureColumn::row_splits() const {
  std::vector<std::int64_t> splits(rows.size() + 1);
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    splits[row + 1] = splits[row] + count_of(*this, row);
  }
  return splits;
}

FeatureColumn::Sparse FeatureColumn::to_sparse() const {
  const std::vector<std::int64_t> splits = row_splits();
  const int rank = rows_shape.rank();
  Sparse sparse{Tensor(int64, {splits.back(), rank + 1}), Tensor(dtype, {splits.back()})};
  fill_rows(*this, sparse.values, [&](std::int64_t row) {
    rows[row].copy_to(sparse.values, splits[row]);
    std::int64_t* index = sparse.indices.data<std::int64_t>() + splits[row] * (rank + 1);
    const std::int64_t outer = rank == 2 ? row / rows_shape[1] : 0;
    const std::int64_t inner = rank == 2 ? row % rows_shape[1] : row;
    for (std::int64_t i = 0, count = rows[row].count; i < count; ++i) {
      if (rank == 2) *index++ = outer;
      if (rank >= 1) *index++ = inner;
      *index++ = i;
    }
  });
  std::int64_t longest = 0;
  for (const FeatureValues& row : rows) longest = std::max<std::int64_t>(longest, row.count);
  sparse.shape = Tensor(int64, {rank + 1});
  *std::copy(rows_shape.begin(), rows_shape.end(), sparse.shape.data<std::int64_t>()) = longest;
  return sparse;
}

}  // namespace suiro::formats
