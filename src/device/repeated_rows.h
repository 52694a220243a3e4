// An optimizer sums a sparse gradient's repeated rows before its step. How many are left depends on
// the data, which would give a card new shapes in every run. So its step takes that sum over.
#pragma once

#include "exec/program.h"

namespace suiro::device {

/// Rewrites the sparse steps that `can_run_on_card` accepts, which then must.
void absorb_row_sums(Program& program, FunctionRef<bool(const Step&)> can_run_on_card);

inline bool sums_repeated_rows(const Step& step) {
  return step.attrs.find("sums_repeats") != nullptr;
}

}  // namespace suiro::device
