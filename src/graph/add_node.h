// The last steps of adding a node, once its inputs are Outputs and its name is settled.
#pragma once

#include <string>
#include <vector>

#include "graph/graph_state.h"
#include "suiro/error.h"

namespace suiro::detail {

/// The attr by which a node names the rule that differentiates it.
inline constexpr std::string_view kGradientRuleAttr = "_gradient_op_type";

/// A node of type `op` for the default graph, named after the current name scope, with this
/// thread's device, line and control dependencies.
Node draft_node(const OpDef& op);

/// Completes the attrs of `node`, infers its outputs and adds it to the default graph. Its inputs
/// are taken as they are, even if they cross into a branch or loop.
Operation add_node(Node&& node);

/// "while_loop 'rnn/while' (model.py:41)", for an error of the function whose scope is open.
std::string describe_scope(std::string_view function);

/// Rethrows `error`, met while building `node`, with the node's description.
[[noreturn]] void rethrow_for(const Node& node, const Error& error);

}  // namespace suiro::detail
