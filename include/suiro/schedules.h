// Learning rates that change with `step`, which is usually the variable that an optimizer is given
// as its global step. Each result has the type of `rate`.
#pragma once

#include <vector>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro::train {

// With `staircase`, these three round step / decay_steps down.

/// rate * decay_rate ^ (step / decay_steps)
Output exponential_decay(const Input& rate, const Input& step, const Input& decay_steps,
                         const Input& decay_rate, bool staircase = false, const Name& name = {});
/// rate * exp(-decay_rate * step / decay_steps)
Output natural_exp_decay(const Input& rate, const Input& step, const Input& decay_steps,
                         const Input& decay_rate, bool staircase = false, const Name& name = {});
/// rate / (1 + decay_rate * step / decay_steps)
Output inverse_time_decay(const Input& rate, const Input& step, const Input& decay_steps,
                          const Input& decay_rate, bool staircase = false, const Name& name = {});

/// (rate - end_rate) * (1 - step / decay_steps) ^ power + end_rate, and then end_rate. With
/// `cycle`, it goes on with the first multiple of `decay_steps` that is not below `step`.
Output polynomial_decay(const Input& rate, const Input& step, const Input& decay_steps,
                        const Input& end_rate = 0.0001, const Input& power = 1.0,
                        bool cycle = false, const Name& name = {});

/// `values[i]` for the first `boundaries[i]` that is at least `step`, and then the last value.
Output piecewise_constant(const Input& step, const std::vector<Input>& boundaries,
                          const std::vector<Input>& values, const Name& name = {});

/// Half a cosine wave from `rate` down to `alpha * rate`, where it stays after `decay_steps`.
Output cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                    const Input& alpha = 0.0, const Name& name = {});
/// cosine_decay() over and over, each time `t_mul` times as long and `m_mul` times as high.
Output cosine_decay_restarts(const Input& rate, const Input& step, const Input& first_decay_steps,
                             const Input& t_mul = 2.0, const Input& m_mul = 1.0,
                             const Input& alpha = 0.0, const Name& name = {});

struct LinearCosineOptions {
  Input num_periods = 0.5;
  Input alpha = 0.0;
  Input beta = 0.001;
};
/// rate * ((alpha + line) * wave + beta), where over `decay_steps` the line falls from 1 to 0 and
/// the wave swings between 1 and 0.
Output linear_cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                           const LinearCosineOptions& options = {}, const Name& name = {});
/// Adds normal noise of variance initial_variance / (1 + step) ^ variance_decay to the line.
Output noisy_linear_cosine_decay(const Input& rate, const Input& step, const Input& decay_steps,
                                 const Input& initial_variance = 1.0,
                                 const Input& variance_decay = 0.55,
                                 const LinearCosineOptions& options = {}, const Name& name = {});

}  // namespace suiro::train

#pragma GCC visibility pop
