// Making and rearranging tensors, where that takes more than one node or chooses among ops. Plain
// ops are in suiro/ops.h.
#pragma once

#include <optional>
#include <vector>

#include "suiro/build.h"

namespace suiro {

/// These three are constants where the static shape suffices.
Output shape(const Input& x, DType dtype = int32, const Name& name = {});
Output size(const Input& x, DType dtype = int32, const Name& name = {});
Output rank(const Input& x, const Name& name = {});

Output zeros(const Input& shape, DType dtype = float32, const Name& name = {});
Output ones(const Input& shape, DType dtype = float32, const Name& name = {});
Output zeros_like(const Input& x, std::optional<DType> dtype = {}, const Name& name = {});
Output ones_like(const Input& x, std::optional<DType> dtype = {}, const Name& name = {});

Output reshape(const Input& x, const Input& shape, const Name& name = {});
/// An absent `perm` reverses the axes.
Output transpose(const Input& x, const Input& perm = {}, const Name& name = {});
Output concat(const std::vector<Input>& values, const Input& axis, const Name& name = {});
Output stack(const std::vector<Input>& values, int axis = 0, const Name& name = {});
Output gather(const Input& params, const Input& indices, const Input& axis = 0,
              const Name& name = {});

}  // namespace suiro
