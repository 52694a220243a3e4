#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace suiro::kernels {

/// Counts finite numbers in TensorFlow's buckets, whose limits grow by a tenth from 1e-12 to 1e20
/// on both sides of zero.
struct Histogram {
  /// Increasing. Bucket i holds the numbers from limit i - 1 up to, but without, limit i.
  static const std::vector<double>& limits();

  /// Defined for float and double. A number that is not finite leaves `sum` so too.
  template <class T>
  void add(std::span<const T> values);

  double min = std::numeric_limits<double>::max();
  double max = std::numeric_limits<double>::lowest();
  double sum = 0;
  double sum_of_squares = 0;
  std::vector<std::int64_t> counts = std::vector<std::int64_t>(limits().size());
};

}  // namespace suiro::kernels
