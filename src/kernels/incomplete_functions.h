// The incomplete gamma and beta functions. Each is NaN outside its domain.
#pragma once

namespace suiro::kernels {

/// The regularised lower and upper incomplete gamma functions.
double igamma(double a, double x);
double igammac(double a, double x);
/// The derivative of igamma by `a`.
double igamma_by_a(double a, double x);
/// The derivative by `alpha` of a draw from Gamma(alpha, 1), at a fixed quantile.
double gamma_draw_by_alpha(double alpha, double draw);
/// The regularised incomplete beta function.
double betainc(double a, double b, double x);
float betainc(float a, float b, float x);

}  // namespace suiro::kernels
