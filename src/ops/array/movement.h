// Moving the elements of tensors of any type.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "graph/kernel_context.h"
#include "kernels/strided_copy.h"
#include "ops/integer_input.h"
#include "ops/strided_read.h"

namespace suiro {

using kernels::StridedCopy;

/// Runs `copy` between tensors of one type, which may be the same tensor.
void copy_strided(const StridedCopy& copy, const Tensor& from, Tensor& to);

/// Makes output `i`, all of which `copy` writes from `from`. It is a view if that needs no copy.
void set_copied_output(KernelContext& c, int i, const StridedCopy& copy, const Tensor& from);

/// Sets every element of `to` to the first of `value`.
void fill_with(const Tensor& value, Tensor& to);
/// Sets every element to zero, or to the empty string.
void fill_with_zeros(Tensor& to);

/// The elements of an int32 or int64 tensor, checked for use as row numbers.
class RowNumbers {
 public:
  /// Throws unless each is below `limit`, and not negative if `allow_negative` is false. `what`
  /// names the tensor in the error.
  RowNumbers(const Tensor& indices, std::int64_t limit, std::string_view what = "indices",
             bool allow_negative = false);

  std::span<const std::int64_t> span() const { return numbers_; }

 private:
  IntegerArray widened_;
  std::span<const std::int64_t> numbers_;
};

/// Fills `to` with the slices of `from` at `rows` along `axis`. The rows must be in range.
void gather_rows(const Tensor& from, int axis, std::span<const std::int64_t> rows, Tensor& to);

/// Copies each row of `from`, or its only one, to the row of `to` numbered in `rows`, in order.
/// Rows are `width` long. Those with negative numbers are skipped; the rest must be in range.
void scatter_rows(const Tensor& from, std::span<const std::int64_t> rows, std::int64_t width,
                  Tensor& to);

/// The shape of a gather. The first `batch_dims` axes of `params` and `indices` are shared.
Shape gathered_shape(const Shape& params, const Shape& indices, std::int64_t axis = 0,
                     std::int64_t batch_dims = 0);

/// The shape of one row of `data`, whose leading axes must have the shape `leading`.
Shape row_shape(const Shape& data, const Shape& leading);

/// For each coordinate in the last axis of `indices`, writes its row number in a tensor of shape
/// `shape` with that many axes flattened. Throws if one is out of range.
void flatten_coordinates(const Tensor& indices, const Shape& shape, const IntegerArray& rows);

}  // namespace suiro
