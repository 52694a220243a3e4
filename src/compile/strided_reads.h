#pragma once

#include "exec/program.h"
#include "ops/strided_read.h"

namespace suiro {

/// If the outputs of `step` are strided copies that are the same in every run, describes each and
/// returns the value that they are copied from. Otherwise returns -1.
ValueId describe_strided_reads(const Program& program, const Step& step, StridedRead::Visit visit);

}  // namespace suiro
