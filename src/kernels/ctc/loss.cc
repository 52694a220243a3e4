// The forward-backward algorithm, on probabilities with a wider exponent in place of logarithms.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/memory.h"
#include "kernels/ctc/ctc.h"

namespace suiro::kernels {
namespace {

using std::int64_t;

/// `fraction * kBase ^ exponent`. The base is so great that most sums need no scaling.
struct WideNumber {
  static constexpr double kBase = 0x1p400;
  static constexpr double kLogBase = 400 * std::numbers::ln2;
  static constexpr double kNone = -std::numeric_limits<double>::infinity();

  double fraction = 0;
  double exponent = kNone;

  static WideNumber from_logarithm(double logarithm) {
    if (logarithm == kNone) return {};
    const double exponent = std::round(logarithm / kLogBase);
    // Beyond this, the remainder would be all rounding error.
    return {logarithm < -1e15 ? 1 : std::exp(logarithm - exponent * kLogBase), exponent};
  }
  double logarithm() const { return std::log(fraction) + exponent * kLogBase; }
  /// In units of `kBase ^ greater`.
  double relative_to(double greater) const {
    return exponent == greater ? fraction : fraction * (exponent + 1 == greater ? 1 / kBase : 0);
  }

  WideNumber operator+(WideNumber y) const {
    if (exponent == y.exponent) [[likely]]
      return {fraction + y.fraction, exponent};
    const double greater = std::max(exponent, y.exponent);
    return {relative_to(greater) + y.relative_to(greater), greater};
  }
  WideNumber operator*(WideNumber y) const {
    const WideNumber z = {fraction * y.fraction, exponent + y.exponent};
    if (z.fraction < 0x1p-200) return {z.fraction * kBase, z.exponent - 1};
    return z.fraction > 0x1p200 ? WideNumber{z.fraction / kBase, z.exponent + 1} : z;
  }
};

/// The paths through the labels, with a blank before and after each. Even states are blanks.
class Lattice {
 public:
  Lattice(const CtcSteps& logits, std::span<const int64_t> labels, bool merges_repeats)
      : logits_(logits), merges_(merges_repeats), classes_(2 * labels.size() + 1, logits.blank()) {
    for (std::size_t i = 0; i < labels.size(); ++i) classes_[2 * i + 1] = labels[i];
  }

  int64_t size() const { return std::ssize(classes_); }
  int64_t class_of(int64_t state) const { return classes_[state]; }

  /// Multiplies each state's paths by its probability at step `t`, whose softmax is given.
  void emit(int64_t t, const float* softmax, const WideNumber* paths, WideNumber* out) const {
    int64_t best = -1;
    for (int64_t s = 0; s < size(); ++s) {
      WideNumber probability = {softmax[classes_[s]], 0};
      if (probability.fraction < 1e-30) [[unlikely]] {
        if (best < 0) best = std::max_element(softmax, softmax + logits_.classes) - softmax;
        const double gap = static_cast<double>(logits_[t][classes_[s]]) - logits_[t][best];
        probability = WideNumber::from_logarithm(gap + std::log(double{softmax[best]}));
      }
      out[s] = paths[s] * probability;
    }
  }

  /// The paths that reach each state from its neighbours, where `direction` is 1 or -1.
  void move(const WideNumber* from, int64_t direction, WideNumber* to) const {
    const int64_t count = size();
    for (int64_t i = 0, s = direction > 0 ? 0 : count - 1; i < count; ++i, s += direction) {
      const bool is_blank = i % 2 == 0;
      WideNumber sum = is_blank || merges_ ? from[s] : WideNumber();
      if (i > 0) sum = sum + from[s - direction];
      if (i > 1 && !is_blank && !(merges_ && classes_[s] == classes_[s - 2 * direction])) {
        sum = sum + from[s - 2 * direction];
      }
      to[s] = sum;
    }
  }

 private:
  CtcSteps logits_;
  bool merges_;
  std::vector<int64_t> classes_;
};

}  // namespace

double ctc_loss(const CtcSteps& logits, std::span<const int64_t> labels, bool merges_repeats,
                float* gradient) {
  const Lattice lattice(logits, labels, merges_repeats);
  const int64_t count = lattice.size();
  const int64_t ends = std::min<int64_t>(count, 2);
  // At [t, s], the paths up to step t that are then in state s.
  const Scratch<WideNumber> before(checked_product(logits.length, count));
  std::vector<WideNumber> paths(count);
  std::fill_n(paths.begin(), ends, WideNumber{1, 0});
  WideNumber total;
  for (int64_t t = 0; t < logits.length; ++t) {
    lattice.emit(t, gradient + t * logits.stride, paths.data(), &before[t * count]);
    lattice.move(&before[t * count], 1, paths.data());
  }
  for (int64_t s = 1; s <= ends; ++s) total = total + before[logits.length * count - s];
  if (total.fraction == 0) return std::numeric_limits<double>::infinity();

  std::fill(paths.begin(), paths.end(), WideNumber());
  std::fill_n(paths.rbegin(), ends, WideNumber{1, 0});
  std::vector<WideNumber> emitted(count);
  for (int64_t t = logits.length - 1; t >= 0; --t) {
    float* row = gradient + t * logits.stride;
    lattice.emit(t, row, paths.data(), emitted.data());
    // Each step is divided by its own sum, from which `total` may differ by a rounded exponent.
    WideNumber* through = &before[t * count];
    WideNumber sum;
    for (int64_t s = 0; s < count; ++s) {
      through[s] = through[s] * paths[s];
      sum = sum + through[s];
    }
    const double scale = 1 / sum.fraction;
    double blanks = 0;
    for (int64_t s = 0; s < count; s += 2) blanks += through[s].relative_to(sum.exponent);
    row[logits.blank()] -= static_cast<float>(blanks * scale);
    for (int64_t s = 1; s < count; s += 2) {
      row[lattice.class_of(s)] -= static_cast<float>(through[s].relative_to(sum.exponent) * scale);
    }
    lattice.move(emitted.data(), -1, paths.data());
  }
  return -total.logarithm();
}

}  // namespace suiro::kernels
