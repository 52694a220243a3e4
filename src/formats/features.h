// Turning one feature of many Examples into tensors. Faults throw kInvalidArgument.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/examples.h"

namespace suiro::formats {

/// What a batch of examples, or the steps of sequences, hold under one key.
struct FeatureColumn {
  std::string_view key;
  DType dtype = DType::kInvalid;
  /// How the rows are arranged: [] for one example, [batch], [steps] or [batch, steps].
  Shape rows_shape;
  std::span<const FeatureValues> rows;

  struct Sparse {
    Tensor indices;
    Tensor values;
    Tensor shape;
  };

  /// Each row has `shape`. A missing one takes `fallback`, or is an error if that is empty.
  Tensor to_dense(const Shape& shape, const Tensor& fallback) const;
  /// Each row is any number of items of `item_shape`, padded to the longest with one value.
  Tensor to_padded(const Shape& item_shape, const Tensor& padding) const;
  Sparse to_sparse() const;
  /// Where each row's values start among to_sparse()'s, and then their count.
  std::vector<std::int64_t> row_splits() const;
};

}  // namespace suiro::formats
