#pragma once

#include <cstdint>

namespace suiro::kernels {

/// The integers in [begin, end).
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

/// How many parts of length `part` it takes to cover `size`.
constexpr std::int64_t ceil_div(std::int64_t size, std::int64_t part) {
  return (size + part - 1) / part;
}
constexpr std::int64_t round_up(std::int64_t size, std::int64_t part) {
  return ceil_div(size, part) * part;
}

}  // namespace suiro::kernels
