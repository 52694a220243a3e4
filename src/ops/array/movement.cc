#include "ops/array/movement.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/dispatch.h"

#include "core/fail.h"
#include "core/parallel.h"
#include "core/shape_math.h"
#include "kernels/convert.h"
#include "kernels/gather.h"
#include "kernels/reduce.h"

namespace suiro {
namespace {

/// "[1,2]" for element `index` of a tensor of shape `shape`, or nothing for a scalar.
std::string describe_position(std::int64_t index, Shape shape) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const std::int64_t size = shape[axis];
    shape[axis] = index % size;
    index /= size;
  }
  return shape.rank() == 0 ? "" : shape.to_string();
}

/// From here on, vector code repays its call.
constexpr std::int64_t kManyIndices = 256;

std::int64_t extreme_of(kernels::Reduction which, const Tensor& indices) {
  Tensor extreme(indices.dtype(), {});
  kernels::reduce(which, indices.dtype(), indices.raw(), {1, indices.size(), 1}, extreme.raw());
  return integer_at(extreme);
}

}  // namespace

void copy_strided(const StridedCopy& copy, const Tensor& from, Tensor& to) {
  if (is_plain(to.dtype())) return copy.run(from.raw(), to.raw(), size_of(to.dtype()));
  copy.for_each([&](std::int64_t source, std::int64_t target) {
    copy_elements(from, source, to, target, 1);
  });
}

void set_copied_output(KernelContext& c, int i, const StridedCopy& copy, const Tensor& from) {
  if (copy.is_contiguous() && !copy.is_empty()) {
    c.set_output(i, from.view(copy.from_offset(), c.output_shape(i)));
  } else {
    copy_strided(copy, from, c.allocate(i));
  }
}

void strided_read_kernel(KernelContext& c) {
  const StridedRead& read = *c.op().trait<StridedRead>();
  read.describe(c, [&](int output, const StridedCopy& copy) {
    set_copied_output(c, output, copy, c.input(read.source));
  });
}

void fill_with(const Tensor& value, Tensor& to) {
  copy_strided(StridedCopy().wrap(to.size(), 0, 1), value, to);
}

void fill_with_zeros(Tensor& to) {
  if (!is_plain(to.dtype())) return fill_with(Tensor(to.dtype(), {}), to);
  constexpr char kZero = 0;
  StridedCopy().wrap(static_cast<std::int64_t>(to.byte_size()), 0, 1).run(&kZero, to.raw(), 1);
}

RowNumbers::RowNumbers(const Tensor& indices, std::int64_t limit, std::string_view what,
                       bool allow_negative)
    : widened_(indices.dtype() == int64 ? 0 : indices.size()) {
  if (indices.dtype() == int64) {
    numbers_ = {indices.data<std::int64_t>(), static_cast<std::size_t>(indices.size())};
  } else {
    const auto* narrow = indices.data<std::int32_t>();
    if (indices.size() < kManyIndices) {
      std::copy_n(narrow, indices.size(), widened_.begin());
    } else {
      const kernels::Conversion widen = kernels::find_conversion(int32, int64);
      parallel_for(indices.size(), 0.15, [&](std::int64_t first, std::int64_t last) {
        widen(narrow + first, widened_.begin() + first, last - first);
      });
    }
    numbers_ = widened_.span();
  }
  if (indices.size() >= kManyIndices && extreme_of(kernels::Reduction::kMax, indices) < limit &&
      (allow_negative || extreme_of(kernels::Reduction::kMin, indices) >= 0)) {
    return;
  }
  const auto outside = std::find_if(numbers_.begin(), numbers_.end(), [&](std::int64_t number) {
    return number >= limit || (number < 0 && !allow_negative);
  });
  if (outside != numbers_.end()) {
    fail("{}{} = {} is not in [0, {})", what,
         describe_position(outside - numbers_.begin(), indices.shape()), *outside, limit);
  }
}

void gather_rows(const Tensor& from, int axis, std::span<const std::int64_t> rows, Tensor& to) {
  if (to.size() == 0) return;
  const std::int64_t blocks = size_between(from.shape(), 0, axis);
  const std::int64_t block_rows = from.shape()[axis];
  const std::int64_t width = size_from(from.shape(), axis + 1);
  if (is_plain(from.dtype())) {
    const auto row_bytes = width * static_cast<std::int64_t>(size_of(from.dtype()));
    return kernels::gather_rows(from.raw(), to.raw(), blocks, block_rows, row_bytes, rows);
  }
  std::int64_t written = 0;
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (const std::int64_t row : rows) {
      copy_elements(from, (block * block_rows + row) * width, to, written, width);
      written += width;
    }
  }
}

void scatter_rows(const Tensor& from, std::span<const std::int64_t> rows, std::int64_t width,
                  Tensor& to) {
  const std::int64_t stride = from.size() == width ? 0 : width;
  if (is_plain(to.dtype())) {
    const auto size = static_cast<std::int64_t>(size_of(to.dtype()));
    return kernels::scatter_rows(from.raw(), stride * size, to.raw(), width * size, rows);
  }
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] >= 0) copy_elements(from, i * stride, to, rows[i] * width, width);
  }
}

Shape gathered_shape(const Shape& params, const Shape& indices, std::int64_t axis,
                     std::int64_t batch_dims) {
  require_min_rank(params, 1, "params");
  if (!params.has_rank()) return Shape::unknown();
  const int along = normalize_axis(axis, params.rank());
  if (!indices.has_rank()) return Shape::unknown();
  require(batch_dims >= 0 && batch_dims <= along && batch_dims <= indices.rank(),
          "batch_dims is {}, but must be from 0 to the axis, {}, and to the indices' rank, {}",
          batch_dims, along, indices.rank());
  const auto shared = static_cast<int>(batch_dims);
  Shape result;
  for (int i = 0; i < along; ++i) {
    require(i >= shared || dims_compatible(params[i], indices[i]),
            "params of shape {} and indices of shape {} differ in batch axis {}", params, indices,
            i);
    result.push_back(i < shared ? known_dim(params[i], indices[i]) : params[i]);
  }
  for (int i = shared; i < indices.rank(); ++i) result.push_back(indices[i]);
  for (int i = along + 1; i < params.rank(); ++i) result.push_back(params[i]);
  return result;
}

Shape row_shape(const Shape& data, const Shape& leading) {
  if (!data.has_rank() || !leading.has_rank()) return Shape::unknown();
  require(
      data.rank() >= leading.rank() && data.slice(0, leading.rank()).is_compatible_with(leading),
      "the data's shape {} must start with the indices' shape {}", data, leading);
  return data.slice(leading.rank(), data.rank());
}

void flatten_coordinates(const Tensor& indices, const Shape& shape, const IntegerArray& rows) {
  const auto depth = static_cast<int>(indices.dim(-1));
  // Each row is -1 if it is outside, so that the first such is found whatever the threads do.
  std::atomic<bool> any_outside = false;
  dispatch<std::int32_t, std::int64_t>(indices.dtype(), [&]<class T>() {
    parallel_for(rows.size(), depth, [&](std::int64_t first, std::int64_t last) {
      const T* coordinate = indices.data<T>() + first * depth;
      bool all_inside = true;
      const auto flatten = [&](auto sizes) {
        for (std::int64_t& out : std::span(rows.begin() + first, rows.begin() + last)) {
          std::uint64_t row = 0;
          bool is_inside = true;
#pragma GCC unroll 3
          for (const std::int64_t size : sizes) {
            is_inside &= static_cast<std::uint64_t>(*coordinate) < static_cast<std::uint64_t>(size);
            row = row * size + *coordinate++;
          }
          out = is_inside ? static_cast<std::int64_t>(row) : -1;
          all_inside &= is_inside;
        }
      };
      if (depth == 2) {
        flatten(std::array{shape[0], shape[1]});
      } else {
        flatten(shape.dims().first(depth));
      }
      if (!all_inside) any_outside = true;
    });
  });
  if (!any_outside) return;
  const std::int64_t i = std::find(rows.begin(), rows.end(), -1) - rows.begin();
  fail("indices{} = {} is outside the shape {}",
       describe_position(i, indices.shape().slice(0, indices.rank() - 1)),
       IntegerInput(indices.view(i * depth, {depth})).to_string(), shape);
}

}  // namespace suiro
