#pragma once

#include <string_view>

#include "graph/op_def.h"

namespace suiro {

/// Reads "(inputs; attrs) -> outputs", as described at Registry::add.
OpDef parse_signature(std::string_view type, std::string_view signature);

}  // namespace suiro
