#pragma once

#include <string>
#include <vector>

#include "suiro/saver.h"

namespace suiro::train {

/// Has the effect of running `nodes.restore`, but checks all that it would read before anything is
/// assigned, and does not hold both the old and the new values of large variables. Gives the names
/// of the tables that the checkpoint lacks, as those of suiro 0.1.0 lack all.
std::vector<std::string> restore_all_or_nothing(Session& session, const SaverNodes& nodes,
                                                const std::string& prefix);

}  // namespace suiro::train
