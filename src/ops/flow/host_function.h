#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "suiro/graph.h"

namespace suiro {

/// What a PyFunc node calls. It gets the node's inputs, which it must not keep or change, and the
/// types that its results must have.
using HostFunction =
    std::function<std::vector<Tensor>(std::span<const Tensor* const>, std::span<const DType>)>;

/// A trait: the op runs code of the user's, which may change any variable and may wait.
struct CallsHost {};

/// Returns the token by which a node names `function`, for as long as `graph` lives.
std::string register_host_function(const Graph& graph, HostFunction function);

}  // namespace suiro
