#include "suiro/initializers.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "suiro/array.h"
#include "suiro/math.h"

namespace suiro::initializers {
namespace {

/// The standard deviation of a unit normal that is cut off at two.
constexpr double kTruncatedDeviation = 0.87962566103423978;

std::int64_t all_but_last(const Shape& shape) {
  return shape.slice(0, std::max(shape.rank() - 1, 0)).size();
}

double count_fan(const Shape& shape, Fan fan) {
  const int rank = shape.rank();
  if (rank < 2) return static_cast<double>(shape.size());
  const auto field = static_cast<double>(shape.slice(0, rank - 2).size());
  const double in = field * static_cast<double>(shape[rank - 2]);
  const double out = field * static_cast<double>(shape[rank - 1]);
  return fan == Fan::kIn ? in : fan == Fan::kOut ? out : (in + out) / 2;
}

void require_known(const Shape& shape) {
  if (!shape.is_known()) {
    fail(Code::kBadValue, "this initializer needs a fully known shape, not {}", shape);
  }
}

}  // namespace

Initializer zeros() {
  return [](const Shape& shape, DType dtype) { return suiro::zeros(shape, dtype); };
}

Initializer ones() {
  return [](const Shape& shape, DType dtype) { return suiro::ones(shape, dtype); };
}

Initializer constant(const Input& value) {
  return [=](const Shape& shape, DType dtype) { return suiro::constant(value, dtype, shape); };
}

Initializer identity(double gain) {
  return [=](const Shape& shape, DType dtype) {
    require_known(shape);
    if (shape.rank() != 2) {
      fail(Code::kBadValue, "the identity initializer makes matrices, not shape {}", shape);
    }
    return gain * eye(shape[0], shape[1], {}, dtype);
  };
}

Initializer random_uniform(double minval, double maxval, Seed seed) {
  return [=](const Shape& shape, DType dtype) {
    if (!is_integer(dtype)) return suiro::random_uniform(shape, minval, maxval, dtype, seed);
    return suiro::random_uniform(shape, std::llround(std::ceil(minval)),
                                 std::llround(std::ceil(maxval)), dtype, seed);
  };
}

Initializer random_normal(double mean, double stddev, Seed seed) {
  return [=](const Shape& shape, DType dtype) {
    return suiro::random_normal(shape, mean, stddev, dtype, seed);
  };
}

Initializer truncated_normal(double mean, double stddev, Seed seed) {
  return [=](const Shape& shape, DType dtype) {
    return suiro::truncated_normal(shape, mean, stddev, dtype, seed);
  };
}

Initializer uniform_unit_scaling(double factor, Seed seed) {
  return [=](const Shape& shape, DType dtype) {
    require_known(shape);
    const double inputs = std::max(static_cast<double>(all_but_last(shape)), 1.0);
    const double limit = std::sqrt(3 / inputs) * factor;
    return suiro::random_uniform(shape, -limit, limit, dtype, seed);
  };
}

Initializer orthogonal(double gain, Seed seed) {
  return [=](const Shape& shape, DType dtype) {
    require_known(shape);
    if (shape.rank() < 2) {
      fail(Code::kBadValue, "the orthogonal initializer needs at least 2 axes, not shape {}",
           shape);
    }
    const std::int64_t rows = all_but_last(shape);
    const std::int64_t columns = shape.dim(-1);
    const Shape tall{std::max(rows, columns), std::min(rows, columns)};
    const Operation qr = create_op("Qr", {suiro::random_normal(tall, 0.0, 1.0, dtype, seed)});
    // With R's diagonal made positive, Q is uniform over the orthogonal matrices.
    Output q = qr.output(0) * call("Sign", {call("DiagPart", {qr.output(1)})});
    if (rows < columns) q = matrix_transpose(q);
    return gain * reshape(q, shape);
  };
}

Initializer variance_scaling(double scale, Fan fan, Distribution distribution, Seed seed) {
  if (!(scale > 0)) fail(Code::kBadValue, "scale must be positive, but is {}", scale);
  return [=](const Shape& shape, DType dtype) {
    require_known(shape);
    const double variance = scale / std::max(count_fan(shape, fan), 1.0);
    if (distribution == Distribution::kUniform) {
      const double limit = std::sqrt(3 * variance);
      return suiro::random_uniform(shape, -limit, limit, dtype, seed);
    }
    const double deviation = std::sqrt(variance);
    return distribution == Distribution::kNormal
               ? suiro::random_normal(shape, 0.0, deviation, dtype, seed)
               : suiro::truncated_normal(shape, 0.0, deviation / kTruncatedDeviation, dtype, seed);
  };
}

Initializer glorot_uniform(Seed seed) {
  return variance_scaling(1, Fan::kAverage, Distribution::kUniform, seed);
}
Initializer glorot_normal(Seed seed) {
  return variance_scaling(1, Fan::kAverage, Distribution::kTruncatedNormal, seed);
}
Initializer he_uniform(Seed seed) {
  return variance_scaling(2, Fan::kIn, Distribution::kUniform, seed);
}
Initializer he_normal(Seed seed) {
  return variance_scaling(2, Fan::kIn, Distribution::kTruncatedNormal, seed);
}
Initializer lecun_uniform(Seed seed) {
  return variance_scaling(1, Fan::kIn, Distribution::kUniform, seed);
}
Initializer lecun_normal(Seed seed) {
  return variance_scaling(1, Fan::kIn, Distribution::kTruncatedNormal, seed);
}

}  // namespace suiro::initializers
