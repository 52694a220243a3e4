// The gradient rules of the ops in reductions.cc.
#pragma once

#include "suiro/gradients.h"

namespace suiro {

void sum_gradient(GradientContext& g);
void mean_gradient(GradientContext& g);
void product_gradient(GradientContext& g);
/// For Max and Min. Elements that tie share the gradient equally.
void extremum_gradient(GradientContext& g);
void euclidean_norm_gradient(GradientContext& g);
void cumsum_gradient(GradientContext& g);
void cumprod_gradient(GradientContext& g);

}  // namespace suiro
