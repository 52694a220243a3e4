#pragma once

#include "casters.h"
#include "graph/op_def.h"

namespace suiro::python {

/// Throws kBadType if `value` is not of that kind.
Attr to_attr(nb::handle value, AttrKind kind);

}  // namespace suiro::python
