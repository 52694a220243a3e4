#pragma once

#include <unordered_map>

#include "device/fusion/array.h"

namespace suiro::device {

/// A recurrent layer's weights get their gradient as a sum of shallow products, one for each step.
/// This follows such sums as they grow, so that what reads one can have a single deep product.
class ProductSums {
 public:
  using Multiply = FunctionRef<Array(const Array& a, const Array& b)>;

  /// Whether `a + b` is such a sum. Then it is returned.
  std::optional<Array> add(const Array& a, const Array& b);
  /// `x` itself, or if it is such a sum, what `multiply` makes of its stacked operands. Both are
  /// [1, depth, width], and the first is to be transposed.
  Array settled(const Array& x, Multiply multiply);

 private:
  struct Sum {
    NodeId left;
    NodeId right;
    /// Of each product.
    std::int64_t rows;
    NodeId as_one_product = kNone;
  };

  /// The rows of the products that x is made of; 0 for zeros.
  std::optional<std::int64_t> rows_of(const Array& x) const;

  std::unordered_map<NodeId, Sum> sums_;
};

}  // namespace suiro::device
