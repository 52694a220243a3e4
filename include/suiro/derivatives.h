// Built on gradients(): second derivatives, and derivatives of the user's choosing.
#pragma once

#include <functional>
#include <vector>

#include "suiro/gradients.h"

#pragma GCC visibility push(default)

namespace suiro {

/// For each of `xs`, the second derivatives of the sum of `ys`, with the shape of x twice over.
std::vector<Output> hessians(const std::vector<Input>& ys, const std::vector<Input>& xs,
                             const Name& name = {});

/// Gives the gradients by some inputs from those by some results.
using CustomGradient = std::function<std::vector<Gradient>(const std::vector<Output>&)>;

/// The values of `results`, differentiated by `rule` with respect to `inputs` (Outputs or
/// Variables) rather than through the nodes that compute them.
std::vector<Output> custom_gradient(const std::vector<Input>& results,
                                    const std::vector<Input>& inputs, CustomGradient rule,
                                    const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
