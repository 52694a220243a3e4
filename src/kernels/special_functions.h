// The gamma function's family, which <cmath> lacks or offers only with a global side effect.
#pragma once

namespace suiro::kernels {

double log_gamma(double x);
/// Infinity at the poles, as in TensorFlow.
double digamma(double x);
/// The derivative of digamma of a whole `order`; NaN for any other order.
double polygamma(double order, double x);
/// Hurwitz's: the sum of (q + k)^-s over all whole k, for s above 1.
double zeta(double s, double q);

}  // namespace suiro::kernels
