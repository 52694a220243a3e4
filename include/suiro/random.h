// Random tensors. Each node draws anew in every run, from a stream that it keeps in the Session.
// With a `seed`, or one on the graph (Graph::set_seed), the stream is TensorFlow 1's and restarts
// in every Session; with neither it is unpredictable.
#pragma once

#include <cstdint>
#include <optional>

#include "suiro/build.h"

#pragma GCC visibility push(default)

namespace suiro {

using Seed = std::optional<std::int64_t>;

/// Uniform in [minval, maxval). An absent `maxval` is 1; integers must have one.
Output random_uniform(const Input& shape, const Input& minval = 0, const Input& maxval = {},
                      DType dtype = float32, Seed seed = {}, const Name& name = {});
Output random_normal(const Input& shape, const Input& mean = 0.0, const Input& stddev = 1.0,
                     DType dtype = float32, Seed seed = {}, const Name& name = {});
/// Normal, with values two or more deviations from the mean drawn again.
Output truncated_normal(const Input& shape, const Input& mean = 0.0, const Input& stddev = 1.0,
                        DType dtype = float32, Seed seed = {}, const Name& name = {});

/// `x` with its first axis permuted.
Output random_shuffle(const Input& x, Seed seed = {}, const Name& name = {});
/// A block of `x` of shape `size`, at a uniformly chosen place.
Output random_crop(const Input& x, const Input& size, Seed seed = {}, const Name& name = {});
/// `samples` classes for each row of `logits`, which are unnormalised log-probabilities.
Output multinomial(const Input& logits, const Input& samples, DType dtype = int64, Seed seed = {},
                   const Name& name = {});

}  // namespace suiro

#pragma GCC visibility pop
