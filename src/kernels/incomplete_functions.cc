#include "kernels/incomplete_functions.h"

#include <unsupported/Eigen/SpecialFunctions>

namespace suiro::kernels {

double igamma(double a, double x) { return Eigen::numext::igamma(a, x); }
double igammac(double a, double x) { return Eigen::numext::igammac(a, x); }
double igamma_by_a(double a, double x) { return Eigen::numext::igamma_der_a(a, x); }
double gamma_draw_by_alpha(double alpha, double draw) {
  return Eigen::numext::gamma_sample_der_alpha(alpha, draw);
}
double betainc(double a, double b, double x) { return Eigen::numext::betainc(a, b, x); }
double bessel_i0e(double x) { return Eigen::numext::bessel_i0e(x); }
double bessel_i1e(double x) { return Eigen::numext::bessel_i1e(x); }

}  // namespace suiro::kernels
