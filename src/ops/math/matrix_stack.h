// What the kernels of linear algebra share: their operands are stacks of matrices.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/parallel.h"
#include "kernels/linalg/matrix.h"
#include "ops/integer_input.h"
#include "ops/widening.h"

namespace suiro {

/// Calls `body(index, matrix)` for each matrix of input 0, using threads.
template <class T, class Body>
void for_each_matrix(const KernelContext& c, Operands<T>& operands, const Body& body) {
  const Shape& shape = c.input(0).shape();
  const std::int64_t rows = shape.dim(-2);
  const std::int64_t columns = shape.dim(-1);
  const T* stack = operands.input(0);
  const std::int64_t breadth = c.input(c.num_inputs() - 1).dim(-1) + std::min(rows, columns);
  const double nanos =
      100 + static_cast<double>(rows * columns) * (2 + 0.02 * static_cast<double>(breadth));
  parallel_for(
      size_between(shape, 0, shape.rank() - 2), nanos, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
          body(i, kernels::MatrixView<T>::dense(stack + i * rows * columns, rows, columns));
        }
      });
}

/// Fills `stack`, of shape `shape`, with identity matrices.
template <class T>
void set_identities(T* stack, const Shape& shape) {
  for (std::int64_t at = 0; at < shape.size(); at += shape.dim(-2) * shape.dim(-1)) {
    kernels::set_identity(kernels::Matrix<T>::dense(stack + at, shape.dim(-2), shape.dim(-1)));
  }
}

}  // namespace suiro
