// Limiting the size of tensors, and of gradients above all.
#pragma once

#include <vector>

#include "suiro/build.h"
#include "suiro/optimizers.h"

#pragma GCC visibility push(default)

namespace suiro {

/// The bounds broadcast to the shape of `x`.
Output clip_by_value(const Input& x, const Input& low, const Input& high, const Name& name = {});
/// Scales `x` down until its L2 norm along `axes`, or all of them, is at most `limit`.
Output clip_by_norm(const Input& x, const Input& limit, const Input& axes = {},
                    const Name& name = {});
/// Scales `x` down until its L2 norm over its number of elements is at most `limit`.
Output clip_by_average_norm(const Input& x, const Input& limit, const Name& name = {});

/// The L2 norm of all the elements of `tensors`, skipping absent ones.
Output global_norm(const std::vector<Input>& tensors, const Name& name = {});
/// Scales all of `tensors` down alike until their global norm, which may be given as `norm`, is at
/// most `limit`. If it is not finite, all become NaN. An absent tensor gives no output.
std::vector<Output> clip_by_global_norm(const std::vector<Input>& tensors, const Input& limit,
                                        const Input& norm = {}, const Name& name = {});
/// Sparse gradients stay sparse, and a repeated row counts as separate elements.
std::vector<train::VariableGradient> clip_by_global_norm(
    std::vector<train::VariableGradient> gradients, const Input& limit, const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
