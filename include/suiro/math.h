// Arithmetic that takes more than one node or chooses among ops. Plain ops are in suiro/ops.h.
#pragma once

#include <vector>

#include "suiro/build.h"

namespace suiro {

Output operator+(const Input& x, const Input& y);
Output operator-(const Input& x, const Input& y);
Output operator*(const Input& x, const Input& y);
/// True division: integers give reals.
Output operator/(const Input& x, const Input& y);
Output operator-(const Input& x);

/// Adds no node if `x` has that type already.
Output cast(const Input& x, DType dtype, const Name& name = {});

Output add_n(const std::vector<Input>& inputs, const Name& name = {});

/// An absent `axis` reduces every axis.
Output reduce_sum(const Input& x, const Input& axis = {}, bool keep_dims = false,
                  const Name& name = {});
Output reduce_mean(const Input& x, const Input& axis = {}, bool keep_dims = false,
                   const Name& name = {});

/// With no `limit`, counts from 0 up to `start`.
Output range(const Input& start, const Input& limit = {}, const Input& delta = 1,
             std::optional<DType> dtype = {}, const Name& name = {});

}  // namespace suiro
