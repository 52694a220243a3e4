#include "ops/math/unbroadcast.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "suiro/array.h"

namespace suiro {
namespace {

/// The axes of the result along which `operand` is stretched, if the static shapes tell.
std::optional<std::vector<int>> stretched_axes(const Shape& operand, const Shape& other) {
  if (!operand.has_rank() || !other.has_rank()) return std::nullopt;
  const int rank = std::max(operand.rank(), other.rank());
  std::vector<int> axes;
  for (int axis = 0; axis < rank; ++axis) {
    const int from_end = axis - rank;
    const bool other_is_one = -from_end > other.rank() || other.dim(from_end) == 1;
    if (-from_end > operand.rank() || (operand.dim(from_end) == 1 && !other_is_one)) {
      axes.push_back(axis);
    } else if (operand.dim(from_end) == kUnknown && !other_is_one) {
      return std::nullopt;
    }
  }
  return axes;
}

Output sum(Output x, const Input& axes, bool keep_dims) {
  return call("Sum", {x, axes}, {{"keep_dims", keep_dims}});
}

}  // namespace

Output unbroadcast(Output grad, Output operand, Output other) {
  if (operand == other || other.shape().rank() == 0) return grad;
  const auto axes = stretched_axes(operand.shape(), other.shape());
  if (!axes) {
    const Output sizes = shape(operand);
    const Output found = call("BroadcastGradientArgs", {sizes, shape(other)});
    return call("Reshape", {sum(grad, found, false), sizes});
  }
  if (axes->empty()) return grad;
  const int added = std::max(0, other.shape().rank() - operand.shape().rank());
  if (added == 0 || added == static_cast<int>(axes->size())) return sum(grad, *axes, added == 0);
  const std::vector<std::int64_t> leading(axes->begin(), axes->begin() + added);
  return call("Squeeze", {sum(grad, *axes, true)}, {{"squeeze_dims", leading}});
}

}  // namespace suiro
