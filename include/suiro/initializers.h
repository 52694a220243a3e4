// Starting values for variables:
//
//   Variable weights({784, 10}, initializers::glorot_uniform(), "weights");
#pragma once

#include <cstdint>
#include <functional>

#include "suiro/input.h"
#include "suiro/random.h"

#pragma GCC visibility push(default)

namespace suiro {

/// Adds the nodes that give an initial value of a fully known shape.
using Initializer = std::function<Output(const Shape& shape, DType dtype)>;

namespace initializers {

Initializer zeros();
Initializer ones();
/// Too few values are padded with the last one.
Initializer constant(const Input& value);
/// `gain` on the diagonal of a matrix.
Initializer identity(double gain = 1);

Initializer random_uniform(double minval = 0, double maxval = 1, Seed seed = {});
Initializer random_normal(double mean = 0, double stddev = 1, Seed seed = {});
/// Draws again whatever is over two standard deviations from the mean.
Initializer truncated_normal(double mean = 0, double stddev = 1, Seed seed = {});
/// Uniform, with variance `factor`² over the product of all sizes but the last.
Initializer uniform_unit_scaling(double factor = 1, Seed seed = {});
/// `gain` times a random orthogonal matrix, whose columns are the last axis.
Initializer orthogonal(double gain = 1, Seed seed = {});

/// Which of a layer's connections to count. The last two axes are its inputs and outputs, and any
/// others its receptive field.
enum class Fan : std::uint8_t { kIn, kOut, kAverage };
enum class Distribution : std::uint8_t { kTruncatedNormal, kNormal, kUniform };

/// Has mean zero, and variance `scale` over the fan.
Initializer variance_scaling(double scale = 1, Fan fan = Fan::kIn,
                             Distribution distribution = Distribution::kTruncatedNormal,
                             Seed seed = {});
Initializer glorot_uniform(Seed seed = {});
Initializer glorot_normal(Seed seed = {});
Initializer he_uniform(Seed seed = {});
Initializer he_normal(Seed seed = {});
Initializer lecun_uniform(Seed seed = {});
Initializer lecun_normal(Seed seed = {});

}  // namespace initializers
}  // namespace suiro

#pragma GCC visibility pop
