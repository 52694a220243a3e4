#include "ops/variable_update.h"

#include "core/fail.h"

namespace suiro {
namespace {

template <class Index>
void flatten(const Index* indices, std::int64_t count, int depth, const Shape& shape,
             std::int64_t* rows) {
  const std::int64_t* sizes = shape.begin();
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t row = 0;
    for (int axis = 0; axis < depth; ++axis) {
      const std::int64_t index = *indices++;
      require(index >= 0 && index < sizes[axis],
              "indices[{}] = {} is not in [0, {}), the range of axis {} of the variable", i, index,
              sizes[axis], axis);
      row = row * sizes[axis] + index;
    }
    rows[i] = row;
  }
}

}  // namespace

SelectedRows::SelectedRows(const Tensor& indices, std::int64_t count, int depth, const Shape& shape)
    : rows_(count), count_(count), row_size_(shape.slice(depth, shape.rank()).size()) {
  if (indices.dtype() == int32) {
    flatten(indices.data<std::int32_t>(), count, depth, shape, rows_.data());
  } else {
    flatten(indices.data<std::int64_t>(), count, depth, shape, rows_.data());
  }
}

}  // namespace suiro
