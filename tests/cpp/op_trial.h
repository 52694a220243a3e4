// Building and running one case of an op in two ways, which must agree.
#pragma once

#include <optional>
#include <string>

#include "op_cases.h"
#include "suiro/error.h"

namespace suiro::trials {

/// What the library did wrong. Refusing a case with an Error is not wrong.
struct Fault {
  std::string what;
};

/// The error from building the case out of constants or, if that works, from running it once.
std::optional<Error> refusal(const OpCase& c);

/// Runs the case with every input fed and no optimiser. Then runs it with the optimiser, and with
/// `maker` choosing which inputs are constants and how much of the others' shapes is declared.
/// Returns the first run's error, if any. Throws a Fault.
std::optional<Error> try_both_ways(const OpCase& c, CaseMaker& maker);

}  // namespace suiro::trials
