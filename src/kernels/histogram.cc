#include "kernels/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace suiro::kernels {
namespace {

/// A magnitude's exponent and four more bits pick a cell, which is too narrow to hold two limits.
constexpr int kCellShift = 48;
constexpr auto kFirstCell = std::bit_cast<std::int64_t>(0x1p-41) >> kCellShift;
constexpr auto kLastCell = std::bit_cast<std::int64_t>(0x1p68) >> kCellShift;

struct Buckets {
  Buckets() {
    for (double limit = 1e-12; limit < 1e20; limit *= 1.1) positive.push_back(limit);  // NOLINT
    positive.push_back(std::numeric_limits<double>::max());
    for (auto limit = positive.rbegin(); limit != positive.rend(); ++limit) all.push_back(-*limit);
    all.push_back(0);
    all.insert(all.end(), positive.begin(), positive.end());
    for (std::int64_t cell = kFirstCell; cell <= kLastCell; ++cell) {
      const auto start = std::bit_cast<double>(cell << kCellShift);
      below_cell.push_back(static_cast<int>(
          std::lower_bound(positive.begin(), positive.end(), start) - positive.begin()));
    }
  }

  std::vector<double> positive;
  std::vector<double> all;
  /// How many positive limits are less than each cell's start.
  std::vector<int> below_cell;
};

const Buckets& buckets() {
  static const Buckets* const instance = new Buckets;
  return *instance;
}

}  // namespace

const std::vector<double>& Histogram::limits() { return buckets().all; }

template <class T>
void Histogram::add(std::span<const T> values) {
  const Buckets& table = buckets();
  const auto side = static_cast<int>(table.positive.size());
  Histogram own = std::move(*this);
  for (const double value : values) {
    const double magnitude = std::fabs(value);
    const std::int64_t cell =
        std::clamp(std::bit_cast<std::int64_t>(magnitude) >> kCellShift, kFirstCell, kLastCell);
    const int below = table.below_cell[cell - kFirstCell];
    const double next = table.positive[below];
    const int if_negative = side - below - static_cast<int>(magnitude > next);
    const int otherwise =
        std::min(side + 1 + below + static_cast<int>(magnitude >= next), 2 * side);
    // Signs are unpredictable, so this must not be a branch.
    ++own.counts[otherwise + (-static_cast<int>(value < 0) & (if_negative - otherwise))];
    own.min = std::min(own.min, value);
    own.max = std::max(own.max, value);
    own.sum += value;
    own.sum_of_squares += value * value;
  }
  *this = std::move(own);
}

template void Histogram::add(std::span<const float>);
template void Histogram::add(std::span<const double>);

}  // namespace suiro::kernels
