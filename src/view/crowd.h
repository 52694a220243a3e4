// Joining the parts of one scope, when they are too many to draw.
#pragma once

#include <utility>
#include <vector>

#include "view/folding.h"

namespace suiro::view {

/// Siblings, and three ways to make them fewer, from the most telling to the least.
class Crowd {
 public:
  /// `is_fixed` marks the parts that must stay as they are.
  Crowd(const Wiring& wiring, std::vector<Part> parts, std::vector<bool> is_fixed);

  /// Joins four or more whose names differ by a number, and which lie equally deep.
  void join_alike();
  /// Joins neighbours by the longest start of their names that leaves `room` parts at most. Does
  /// nothing if none does.
  void join_by_prefix(int room);
  /// Cuts the sequence where the fewest values cross, which always leaves about `room` parts.
  void join_stretches(int room);

  int size() const { return static_cast<int>(parts_.size()); }
  std::vector<Part> take() && { return std::move(parts_); }

 private:
  /// Sorts the parts so that each branch's come together, and finds the edges between them.
  void link();
  void arrange(const std::vector<int>& order);
  /// Joins the parts that have the same number in `groups`, which are less than size().
  void join(const std::vector<int>& groups, Part::Kind kind);

  const Wiring& wiring_;
  std::vector<Part> parts_;
  std::vector<bool> is_fixed_;
  /// Sorted.
  std::vector<std::pair<int, int>> edges_;
};

}  // namespace suiro::view
