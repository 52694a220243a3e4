// An optimizer's insides, for the built-in ones and for a language whose own classes take part.
#pragma once

#include <memory>
#include <vector>

#include "suiro/optimizers.h"
#include "train/slots.h"

namespace suiro::detail {

struct OptimizerAccess {
  using Optimizer = train::Optimizer;

  static std::shared_ptr<Slots>& slots(Optimizer& optimizer) { return optimizer.slots_; }
  static const Slots& slots(const Optimizer& optimizer) { return *optimizer.slots_; }
  static const OpOptimizer::Recipe& recipe(const OpOptimizer& optimizer) {
    return optimizer.recipe_;
  }

  static constexpr auto kCreateSlots = &Optimizer::create_slots;
  static constexpr auto kPrepare = &Optimizer::prepare;
  static constexpr auto kApplyDense = &Optimizer::apply_dense;
  static constexpr auto kApplyRepeated = &Optimizer::apply_repeated;
  static constexpr auto kApplySparse = &Optimizer::apply_sparse;
  static constexpr auto kFinish = &Optimizer::finish;
};

/// The gradients of a real `loss` by `targets`, which are variables or tensors. An absent
/// `loss_gradient` is one.
std::vector<Gradient> loss_gradients(const Input& loss, const std::vector<Input>& targets,
                                     const Input& loss_gradient, SourceLocation where);

/// `slices` with each row once, in the order in which they first appear.
IndexedSlices sum_repeated_rows(const IndexedSlices& slices);

}  // namespace suiro::detail
