// What the ops that update variables share.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "graph/kernel_context.h"
#include "kernels/update.h"

namespace suiro {

/// The trait of an optimizer's step: where it finds its inputs. The variable and its slots come
/// first.
struct StepLayout {
  using Setting = double kernels::UpdateSettings::*;

  kernels::UpdateRule rule;
  int states = 0;
  int gradient = 0;
  bool is_sparse = false;  ///< The indices follow the gradient.
  std::vector<std::pair<int, Setting>> settings;
};

/// The trait of an op whose output is the value of the variable that input 0 names.
struct ReadsWholeVariable {};

/// The trait of an op that writes some rows of a variable.
struct VariableScatter {
  /// How an update is combined with its row; it replaces the row if there is no rule.
  std::optional<kernels::UpdateRule> rule;
  /// The last axis of the indices holds coordinates, as in ScatterNd.
  bool by_coordinates = false;
};

/// Sets the output of an op that took a ref as input 0. Its resource form has no output.
inline void forward_reference(KernelContext& c) {
  if (c.num_outputs() > 0) c.set_output(0, c.input(0));
}
inline void set_reference_shape(ShapeContext& c, const Shape& shape) {
  if (c.num_outputs() > 0) c.set_output(shape);
}

}  // namespace suiro
