#include "formats/features.h"

#include <algorithm>

#include "core/elements.h"
#include "core/fail.h"
#include "formats/proto/example.pb.h"

namespace suiro::formats {
namespace {

using proto::Feature;

bool is_missing(const Feature* feature) {
  return feature == nullptr || feature->kind_case() == Feature::KIND_NOT_SET;
}

/// "the feature 'label' (example 3)"
std::string describe(const FeatureColumn& column, std::int64_t row) {
  const Shape& shape = column.rows_shape;
  if (shape.rank() == 0) return fmt::format("the feature '{}'", column.key);
  if (shape.rank() == 1) return fmt::format("the feature '{}' at index {}", column.key, row);
  return fmt::format("the feature '{}' at index {}, step {}", column.key, row / shape[1],
                     row % shape[1]);
}

std::int64_t count_of(const FeatureColumn& column, std::int64_t row) {
  const Feature* feature = column.rows[row];
  if (is_missing(feature)) return 0;
  const DType held = feature->has_float_list()   ? float32
                     : feature->has_int64_list() ? int64
                                                 : DType::kString;
  if (held != column.dtype) {
    fail("{} is {}, but is declared as {}", describe(column, row), held, column.dtype);
  }
  return feature->float_list().value_size() + feature->int64_list().value_size() +
         feature->bytes_list().value_size();
}

/// The feature's type must be `out`'s.
void copy_values(const Feature* feature, Tensor& out, std::int64_t offset) {
  if (is_missing(feature)) return;
  const auto copy = [](const auto& list, auto* to) {
    std::copy(list.value().begin(), list.value().end(), to);
  };
  if (feature->has_float_list()) return copy(feature->float_list(), out.data<float>() + offset);
  if (feature->has_int64_list()) {
    return copy(feature->int64_list(), out.data<std::int64_t>() + offset);
  }
  copy(feature->bytes_list(), out.data<std::string>() + offset);
}

}  // namespace

Tensor FeatureColumn::to_dense(const Shape& shape, const Tensor& fallback) const {
  const std::int64_t size = shape.size();
  require(fallback.size() == 0 || fallback.size() == size,
          "the feature '{}' has shape {}, but its default has shape {}", key, shape,
          fallback.shape());
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    if (is_missing(rows[row]) && fallback.size() != size) {
      fail("{} is required but could not be found; give it a default_value", describe(*this, row));
    }
    if (!is_missing(rows[row]) && count_of(*this, row) != size) {
      fail("{} has {} values, but its shape {} needs {}; if that varies, use VarLenFeature",
           describe(*this, row), count_of(*this, row), shape, size);
    }
  }
  Tensor out(dtype, rows_shape.concat(shape));
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    if (is_missing(rows[row])) copy_elements(fallback, 0, out, row * size, size);
    copy_values(rows[row], out, row * size);
  }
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
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    copy_values(rows[row], out, row * longest);
    for (std::int64_t i = count_of(*this, row); i < longest; ++i) {
      copy_elements(padding, 0, out, row * longest + i, 1);
    }
  }
  return out;
}

std::vector<std::int64_t> FeatureColumn::row_splits() const {
  std::vector<std::int64_t> splits = {0};
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    splits.push_back(splits.back() + count_of(*this, row));
  }
  return splits;
}

FeatureColumn::Sparse FeatureColumn::to_sparse() const {
  const std::vector<std::int64_t> splits = row_splits();
  const int rank = rows_shape.rank();
  Sparse sparse{Tensor(int64, {splits.back(), rank + 1}), Tensor(dtype, {splits.back()})};
  auto* index = sparse.indices.data<std::int64_t>();
  std::int64_t longest = 0;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    const std::int64_t count = splits[row + 1] - splits[row];
    copy_values(rows[row], sparse.values, splits[row]);
    for (std::int64_t i = 0; i < count; ++i) {
      if (rank == 2) *index++ = row / rows_shape[1];
      if (rank >= 1) *index++ = row % rows_shape[rank - 1];
      *index++ = i;
    }
    longest = std::max(longest, count);
  }
  sparse.shape = from_integers(rows_shape.concat({longest}).dims(), int64);
  return sparse;
}

}  // namespace suiro::formats
