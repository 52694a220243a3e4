// Connectionist temporal classification (Graves et al., 2006), for one example.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace suiro::kernels {

/// A row of scores for each step, `stride` apart. The last class is the blank.
struct CtcSteps {
  const float* scores;
  std::int64_t length;
  std::int64_t classes;
  std::int64_t stride;

  const float* operator[](std::int64_t t) const { return scores + t * stride; }
  std::int64_t blank() const { return classes - 1; }
};

/// `gradient` is laid out as the logits are, and arrives holding their softmax. It stays so if no
/// path gives the labels, whose loss is then infinite. There must be a step.
double ctc_loss(const CtcSteps& logits, std::span<const std::int64_t> labels, bool merges_repeats,
                float* gradient);

struct CtcPath {
  std::vector<std::int64_t> labels;
  double log_probability;
};

/// The `count` most probable labellings that a beam finds, best first, or fewer if there are no
/// more.
std::vector<CtcPath> ctc_beam_search(const CtcSteps& log_probabilities, std::int64_t width,
                                     std::int64_t count);

}  // namespace suiro::kernels
