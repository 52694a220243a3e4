#include "kernels/incomplete_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace suiro::kernels {
namespace {

/// Eigen cuts its series short, and takes differences of huge logarithms. From here on, the
/// density is a narrow bell, whose tail is integrated instead.
constexpr double kLargeParameter = 1000;

/// exp(u) - 1 - u, which does not cancel near zero.
double exp_remainder(double u) {
  if (std::abs(u) > 0.25) return std::expm1(u) - u;
  double sum = 1;
  for (int k = 13; k > 2; --k) sum = 1 + sum * u / k;
  return sum * u * u / 2;
}

/// What log(Gamma(a)) has beyond Stirling's approximation.
double stirling_error(double a) {
  if (int sign = 0; a < 30) {
    return lgamma_r(a, &sign) - (a - 0.5) * std::log(a) + a - std::log(2 * std::numbers::pi) / 2;
  }

  const double z = 1 / (a * a);
  return (1.0 / 12 - (1.0 / 360 - (1.0 / 1260 - z / 1680) * z) * z) / a;
}

/// log(x / mean), given `excess`, which is x / mean - 1.
double log_ratio(double x, double mean, double excess) {
  return std::abs(excess) < 0.5 ? std::log1p(excess) : std::log(x) - std::log(mean);
}

/// The integral of `f` from 0 to infinity, or to minus infinity if `scale` is negative. `f` must
/// fall away at least exponentially, by about a factor of e over the first `scale`.
template <class Function>
double tail_integral(double scale, const Function& f) {
  // Gauss and Legendre's rule of ten points, on [-1, 1].
  constexpr std::array<std::array<double, 2>, 5> kRule = {
      {{0.14887433898163122, 0.29552422471475287},
       {0.4333953941292472, 0.26926671930999635},
       {0.6794095682990244, 0.21908636251598204},
       {0.8650633666889845, 0.1494513491505806},
       {0.9739065285171717, 0.06667134430868814}}};
  constexpr int kMaxPanels = 40;
  double sum = 0;
  for (int panel = 0; panel < kMaxPanels; ++panel) {
    double part = 0;
    for (const auto& [node, weight] : kRule) {
      part += weight * (f((2 * panel + 1 - node) * scale) + f((2 * panel + 1 + node) * scale));
    }
    sum += part;
    if (std::abs(part) <= 1e-17 * std::abs(sum)) break;
  }
  return sum * std::abs(scale);
}

/// Gamma(a, 1) for a large a, over u = log(x / a), on the side of x that is away from the mode.
class GammaTail {
 public:
  GammaTail(double a, double x) : a_(a), x_(x), u_(log_ratio(x, a, (x - a) / a)) {}

  static bool applies(double a, double x) {
    return a >= kLargeParameter && x > 0 && std::isfinite(a) && std::isfinite(x);
  }

  bool is_upper() const { return x_ >= a_; }
  /// The density of u.
  double density() const {
    return std::sqrt(a_ / (2 * std::numbers::pi)) *
           std::exp(-a_ * exp_remainder(u_) - stirling_error(a_));
  }
  double mass() const {
    return density() * relative_integral([](double /*u*/) { return 1.0; });
  }
  /// The derivative by a of the mass above x, over density().
  double relative_slope() const {
    const double log_less_digamma = (0.5 + (1.0 / 12 - 1 / (120 * a_ * a_)) / a_) / a_;
    const double slope = relative_integral([&](double u) { return u + log_less_digamma; });
    return is_upper() ? slope : -slope;
  }

 private:
  template <class Factor>
  double relative_integral(const Factor& factor) const {
    const double scale = (is_upper() ? 1 : -1) / (std::abs(x_ - a_) + std::sqrt(x_));
    return tail_integral(scale, [&](double v) {
      return factor(u_ + v) * std::exp(-(x_ - a_) * v - x_ * exp_remainder(v));
    });
  }

  double a_;
  double x_;
  double u_;
};

/// Beta(a, b) at x, which is 1 - y. `gap` is a - (a + b) x.
struct BetaPoint {
  double a;
  double b;
  double x;
  double y;
  double gap;

  BetaPoint mirrored() const { return {b, a, y, x, -gap}; }

  /// The density of log(x / y), which is x^a y^b / B(a, b).
  double density() const {
    const double n = a + b;
    const double fall = a * exp_remainder(log_ratio(x, a / n, -gap / a)) +
                        b * exp_remainder(log_ratio(y, b / n, gap / b));
    return std::sqrt(a / n * b / (2 * std::numbers::pi)) *
           std::exp(stirling_error(n) - stirling_error(a) - stirling_error(b) - fall);
  }

  /// The mass below x over density(), for two large parameters and a gap that is not negative.
  double integrated() const {
    const double n = a + b;
    return tail_integral(-1 / (gap + std::sqrt(n * x * y)), [&](double v) {
      const double bend = std::log1p(y * exp_remainder(-x * v) + x * exp_remainder(y * v));
      return std::exp(gap * v - n * bend);
    });
  }

  /// The same where one parameter is small, by DiDonato and Morris's continued fraction.
  double by_fraction(double tolerance = 4e-16) const {
    constexpr int kMaxTerms = 2000;
    double value = a / (a + 1) * (gap + 1);
    double upper = value;
    double lower = 0;
    for (int m = 1; m <= kMaxTerms; ++m) {
      const double middle = a + (2 * m - 1);
      const double shared = (b - m) * x / middle * m;
      const double numerator = (a + (m - 1)) / middle * ((a + b + (m - 1)) * x) * shared;
      const double term = m + shared + (a + m) / (middle + 2) * (gap + 1 + m * (1 + y));
      lower = 1 / (term + numerator * lower);
      upper = term + numerator / upper;
      value *= upper * lower;
      if (std::abs(upper * lower - 1) < tolerance) break;
    }
    return 1 / value;
  }
};

double large_betainc(double a, double b, double x) {
  const BetaPoint point = {a, b, x, 1 - x, std::fma(-b, x, std::fma(-a, x, a))};
  const bool is_bell = std::min(a, b) >= kLargeParameter;
  // The fraction converges quickly below (a + 1) / (a + b + 2).
  const bool is_lower = point.gap >= (is_bell ? 0 : 2 * x - 1);
  const BetaPoint tail = is_lower ? point : point.mirrored();
  const double density = tail.density();
  const double mass =
      density == 0 ? 0 : density * (is_bell ? tail.integrated() : tail.by_fraction());
  return is_lower ? mass : 1 - mass;
}

}  // namespace

double igamma(double a, double x) {
  if (!GammaTail::applies(a, x)) return Eigen::numext::igamma(a, x);
  const GammaTail tail(a, x);
  return tail.is_upper() ? 1 - tail.mass() : tail.mass();
}

double igammac(double a, double x) {
  if (!GammaTail::applies(a, x)) return Eigen::numext::igammac(a, x);
  const GammaTail tail(a, x);
  return tail.is_upper() ? tail.mass() : 1 - tail.mass();
}

double igamma_by_a(double a, double x) {
  if (!GammaTail::applies(a, x)) return Eigen::numext::igamma_der_a(a, x);
  const GammaTail tail(a, x);
  return -tail.density() * tail.relative_slope();
}

double gamma_draw_by_alpha(double alpha, double draw) {
  if (!GammaTail::applies(alpha, draw)) return Eigen::numext::gamma_sample_der_alpha(alpha, draw);
  return draw * GammaTail(alpha, draw).relative_slope();
}

float betainc(float a, float b, float x) {
  const bool is_plain = a > 0 && b > 0 && x > 0 && x < 1 && std::max(a, b) < kLargeParameter;
  if (!is_plain) return static_cast<float>(betainc(double{a}, double{b}, double{x}));
  const double n = double{a} + b;
  const BetaPoint point = {a, b, x, 1.0 - x, a - n * x};
  const bool is_lower = point.gap >= 2 * point.x - 1;
  int sign = 0;
  const double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(n, &sign);
  const double density = std::exp(a * std::log(point.x) + b * std::log(point.y) - log_beta);
  const double mass = density * (is_lower ? point : point.mirrored()).by_fraction(1e-9);
  return static_cast<float>(is_lower ? mass : 1 - mass);
}

double betainc(double a, double b, double x) {
  const bool is_inside = a > 0 && b > 0 && x > 0 && x < 1 && std::isfinite(a + b);
  return is_inside && std::max(a, b) >= kLargeParameter ? large_betainc(a, b, x)
                                                        : Eigen::numext::betainc(a, b, x);
}

}  // namespace suiro::kernels
