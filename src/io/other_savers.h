// Finds the nodes of the Savers that a MetaGraph does not need.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/graph_message.h"

namespace suiro::io {

/// A Saver may share its scope with a model, so its nodes are found by their edges. None is among
/// `needed`, and no other node takes any of them.
std::set<std::string> nodes_of_other_savers(const proto::GraphDef& graph,
                                            const std::vector<std::string>& needed);

}  // namespace suiro::io
