// Where a NaN or an infinity came from, and how that is told.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "diagnose/numbers.h"
#include "exec/program.h"

namespace suiro::diagnose {

struct Origin;

/// The state of one value of a run. If it is not finite, it has an origin.
struct Mark {
  Health health = Health::kFinite;
  std::shared_ptr<const Origin> origin;
};

struct Operand {
  /// For a variable's handle, what the variable held before the step.
  Tensor value;
  Mark mark;
};

struct Origin {
  /// From the least to the most to blame.
  enum class Kind : std::uint8_t {
    kDeliberate,  ///< An infinity that no op made, or a constant that is all NaN.
    kBroughtIn,   ///< A NaN in a feed, a constant, a variable or what an op fetched from outside.
    kMade,
  };

  Kind kind = Kind::kMade;
  /// Orders the origins of one run.
  std::int64_t time = 0;
  const detail::Node* node = nullptr;
  /// Null for a feed or a constant.
  const Step* step = nullptr;
  bool is_fed = false;
  std::vector<Operand> operands;
  Tensor result;
  /// The variable that `result` was written to, if any.
  std::string variable;
  /// The element of `result` to show, if it comes from one element of each operand; or -1.
  std::int64_t element = -1;
  /// The pass through each loop that is open, from the outermost.
  std::vector<std::int64_t> iterations;
};

/// Throws the error that blames `origin`. `destination`, if not empty, is the result or variable
/// that the value has reached.
[[noreturn]] void report(const Origin& origin, const std::string& destination = {});

}  // namespace suiro::diagnose
