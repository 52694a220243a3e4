#include "kernels/special_functions.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace suiro::kernels {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// B(2), B(4), ...
constexpr std::array kBernoulli = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
/// How many terms of a sum come before the asymptotic series takes over.
constexpr int kDirectTerms = 12;

bool is_whole(double x) { return x == std::floor(x); }

/// By the Euler-Maclaurin formula, for a positive q.
double positive_zeta(double s, double q) {
  double sum = 0;
  for (int k = 0; k < kDirectTerms; ++k) sum += std::pow(q + k, -s);
  const double rest = q + kDirectTerms;
  sum += std::pow(rest, 1 - s) / (s - 1) + std::pow(rest, -s) / 2;
  double factor = s * std::pow(rest, -s - 1) / 2;
  double k = 2;
  for (const double bernoulli : kBernoulli) {
    if (!(factor > 0)) break;
    sum += bernoulli * factor;
    factor *= (s + k - 1) * (s + k) / ((k + 1) * (k + 2) * rest * rest);
    k += 2;
  }
  return sum;
}

}  // namespace

double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

double digamma(double x) {
  double sum = 0;
  if (x <= 0) {
    if (is_whole(x)) return kInfinity;
    sum = -std::numbers::pi / std::tan(std::numbers::pi * (x - std::round(x)));
    x = 1 - x;
  }
  while (x < kDirectTerms) sum -= 1 / x++;
  const double z = 1 / (x * x);
  double series = 0;
  for (int k = kBernoulli.size(); k > 0; --k) series = (series + kBernoulli[k - 1] / (2 * k)) * z;
  return sum + std::log(x) - 0.5 / x - series;
}

double polygamma(double order, double x) {
  if (order == 0) return digamma(x);
  if (order < 0 || !is_whole(order)) return kNaN;
  return (is_whole(order / 2) ? -1 : 1) * std::tgamma(order + 1) * zeta(order + 1, x);
}

double zeta(double s, double q) {
  if (s == 1) return kInfinity;
  if (s < 1) return kNaN;
  if (!(q <= 0)) return positive_zeta(s, q);
  if (is_whole(q)) return kInfinity;
  if (!is_whole(s)) return kNaN;
  // The negative terms, mirrored, are the start of another such sum.
  const double fraction = q - std::floor(q);
  const double mirrored = positive_zeta(s, 1 - fraction) - positive_zeta(s, 1 - q);
  return positive_zeta(s, fraction) + (is_whole(s / 2) ? mirrored : -mirrored);
}

}  // namespace suiro::kernels
