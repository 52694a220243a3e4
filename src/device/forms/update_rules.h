#pragma once

#include "device/forms.h"
#include "kernels/update.h"

namespace suiro::device {

/// One step of an optimizer, as kernels/update_rules.cc takes it. `states` are the variable and its
/// slots, or the same rows of each. The settings are the op's inputs of their names.
void apply_update_rule(const FormContext& c, kernels::UpdateRule rule, const Array& gradient,
                       std::span<Array> states);

}  // namespace suiro::device
