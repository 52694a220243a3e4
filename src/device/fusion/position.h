// Positions in arrays, as sums of a kernel's variables. Knowing the variables' ranges removes most
// of the divisions that views of views would need.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/function_ref.h"
#include "device/fusion/computation.h"

namespace suiro::device {

/// Its value is never negative.
struct Position {
  struct Term {
    std::string variable;
    std::int64_t limit;  ///< The variable is in [0, limit).
    std::int64_t factor;
  };
  /// Gives the name of a variable that holds an expression.
  using Define = FunctionRef<std::string(const std::string& expression)>;

  static Position of(std::string variable, std::int64_t limit) {
    return {0, {{std::move(variable), limit, 1}}};
  }

  Position& add(const Position& other, std::int64_t factor);
  /// The place in its source of the element that is here in a view.
  Position through(const Layout& layout, Define define) const;
  std::string text() const;

  std::int64_t constant = 0;
  std::vector<Term> terms;
};

}  // namespace suiro::device
