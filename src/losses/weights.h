// Lines up the shapes of labels, predictions and weights, for losses and metrics.
#pragma once

#include <string_view>

#include "suiro/build.h"

namespace suiro::losses {

struct Compared {
  Output labels;
  Output predictions;
};

/// Throws unless both were given. `function` names the caller.
void require_given(std::string_view function, const Input& labels, const Input& predictions);
/// Throws unless they can have one shape.
void require_one_shape(const Compared& both);

/// 0 where `y` is 0.
inline Output safe_divide(const Input& x, const Input& y, const Name& name = "div_no_nan") {
  return call("DivNoNan", {x, y}, {}, name);
}

/// A node that fails unless `weights` is a scalar, or has the rank of `values` and fits it.
Operation assert_broadcastable(const Input& weights, const Input& values);
/// `weights` in the shape and type of `values`.
Output broadcast_weights(const Input& weights, const Input& values);

/// `x` without its last axis, if its rank is one more than that of `other` plus `difference`.
Output squeezed_to(Output x, Output other, int difference = 0);
/// Drops a last axis from whichever has one more than it should, when the predictions should have
/// `difference` more than the labels.
Compared remove_squeezable_dimensions(const Input& labels, const Input& predictions,
                                      int difference = 0, const Name& name = {});

}  // namespace suiro::losses
