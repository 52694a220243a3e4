// Gamma and Poisson draws. Each takes as many numbers as it needs from its own part of the stream.
#include <array>
#include <cmath>
#include <utility>

#include "core/parallel.h"
#include "kernels/random.h"
#include "ops/math/unbroadcast.h"
#include "ops/op.h"
#include "ops/random/random_stream.h"
#include "suiro/math.h"

namespace suiro {
namespace {

/// Hands out the numbers of each block from last to first, as TensorFlow does.
class SingleDraws {
 public:
  explicit SingleDraws(kernels::Philox start) : next_(start) {}

  double uniform() {
    if (uniforms_left_ == 0) {
      uniforms_ = kernels::uniform_pair(take());
      uniforms_left_ = kPerBlock;
    }
    return uniforms_[--uniforms_left_];
  }
  double normal() {
    if (normals_left_ == 0) {
      normals_ = kernels::normal_pair(take());
      normals_left_ = kPerBlock;
    }
    return normals_[--normals_left_];
  }

 private:
  static constexpr int kPerBlock = 2;

  kernels::Philox take() { return std::exchange(next_, next_.skipping(1)); }

  kernels::Philox next_;
  std::array<double, kPerBlock> uniforms_{};
  std::array<double, kPerBlock> normals_{};
  int uniforms_left_ = 0;
  int normals_left_ = 0;
};

/// Marsaglia and Tsang (2000).
double draw_gamma(SingleDraws& draws, double alpha) {
  if (!(alpha > 0) || std::isinf(alpha)) return alpha >= 0 ? alpha : std::nan("");
  if (alpha == 1) return -std::log(1 - draws.uniform());
  const double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3);
  const double c = 1.0 / 3 / std::sqrt(d);
  while (true) {
    const double x = draws.normal();
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = draws.uniform();
    if (u < 1 - 0.0331 * (x * x) * (x * x) ||
        std::log(u) < 0.5 * x * x + d * (1 - v + std::log(v))) {
      return alpha < 1 ? d * v * std::pow(draws.uniform(), 1 / alpha) : d * v;
    }
  }
}

/// Knuth's product for small rates, and Hörmann's transformed rejection (1993) for the others.
double draw_poisson(SingleDraws& draws, double rate) {
  if (!(rate >= 0) || std::isinf(rate)) return rate > 0 ? rate : std::nan("");
  if (rate < 10) {
    const double limit = std::exp(-rate);
    double count = 0;
    double product = draws.uniform();
    while (product > limit) {
      product *= draws.uniform();
      ++count;
    }
    return count;
  }
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = draws.uniform() - 0.5;
    const double v = draws.uniform();
    const double margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + rate + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    int sign = 0;
    if (std::log(v * hat) <= k * std::log(rate) - rate - lgamma_r(k + 1, &sign)) return k;
  }
}

void draws_for_each_shape(ShapeContext& c) {
  with_rank(c.input(0), 1, "the shape");
  c.set_output(c.as_shape(0).concat(c.input(1)));
}

template <double (*kDraw)(SingleDraws&, double)>
void draws_for_each_kernel(KernelContext& c) {
  const Tensor parameters = c.input(1).cast(float64);
  Tensor out(float64, c.output_shape());
  const kernels::Philox start = take_blocks(c, out.size() * kernels::kBlocksReservedPerValue);
  const std::int64_t count = parameters.size();
  parallel_for(out.size(), 60, [&](std::int64_t first, std::int64_t last) {
    const std::int64_t samples = out.size() / count;
    const auto* given = parameters.data<double>();
    auto* results = out.data<double>();
    // In the stream's order, so that a parameter's draws follow each other.
    for (std::int64_t which = first / samples, sample = first % samples; first < last; ++first) {
      SingleDraws draws(start.skipping(first * kernels::kBlocksReservedPerValue));
      results[sample * count + which] = kDraw(draws, given[which]);
      if (++sample < samples) continue;
      sample = 0;
      ++which;
    }
  });
  c.set_output(0, out.cast(c.output_dtype()));
}

/// A draw moves with alpha so as to keep its quantile.
void gamma_draws_gradient(GradientContext& g) {
  if (!g.needs(1)) return;
  const Output alpha = g.input(1);
  const DType dtype = alpha.dtype() == float64 ? float64 : float32;
  const Output slope = call("RandomGammaGrad", {cast(alpha, dtype), cast(g.output(), dtype)});
  g.set(1, unbroadcast(g.grad() * cast(slope, g.output().dtype()), alpha, g.output()));
}

}  // namespace

void register_rejection_ops(Registry& ops) {
  ops.add(
         "RandomGamma(shape: S, alpha: T; seed: int = 0, seed2: int = 0, S: index, T: floating)"
         " -> output: T")
      .with_effect(Effect::kStateful)
      .shape(draws_for_each_shape)
      .kernel(draws_for_each_kernel<draw_gamma>)
      .gradient(gamma_draws_gradient);
  ops.add(
         "RandomPoissonV2(shape: S, rate: R; seed: int = 0, seed2: int = 0, S: index,"
         " R: floating|index = float64, dtype: floating|index = int64) -> output: dtype")
      .with_effect(Effect::kStateful)
      .shape(draws_for_each_shape)
      .kernel(draws_for_each_kernel<draw_poisson>)
      .no_gradient();
}

}  // namespace suiro
