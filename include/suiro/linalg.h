// Products of matrices and tensors.
#pragma once

#include <string_view>
#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

/// An adjoint is transposed and conjugated. An operand cannot be asked to be both.
struct MatMulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
  bool adjoint_a = false;
  bool adjoint_b = false;
};

/// Multiplies the matrices on the last two axes. The axes before those are broadcast.
Output matmul(const Input& a, const Input& b, const MatMulOptions& options = {},
              const Name& name = {});

/// Sums the products over the last `count` axes of `a` and the first `count` of `b`.
Output tensordot(const Input& a, const Input& b, int count, const Name& name = {});
/// Sums the products over pairs of axes, given as two vectors of equal length.
Output tensordot(const Input& a, const Input& b, const Input& a_axes, const Input& b_axes,
                 const Name& name = {});

/// A sum of products in index notation, such as "bij,bjk->bik". "..." stands for any number of
/// axes. The ranks of `inputs` must be known, and none may repeat an index, but for the trace "ii".
Output einsum(std::string_view equation, const std::vector<Input>& inputs, const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
