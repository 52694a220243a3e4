#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "graph/op_def.h"
#include "graph/shape_context.h"
#include "suiro/graph.h"

namespace suiro::detail {

class FlowContext;

/// Once in a graph, a node changes only through GraphState's edits and Output::set_shape.
struct Node {
  GraphState* graph = nullptr;
  int id = 0;
  const OpDef* op = nullptr;
  std::string name;
  std::string device;
  Attrs attrs;
  SourceLocation location;
  std::vector<Output> inputs;
  std::vector<Node*> control_inputs;
  std::vector<ValueInfo> outputs;
  std::vector<Node*> consumers;
  /// The cond branch or loop that the outputs belong to; null outside all of them.
  FlowContext* context = nullptr;
  /// For a node added by gradients(), the node being differentiated.
  const Node* gradient_of = nullptr;
  /// Some plan includes this node, so editing it outdates plans.
  bool is_planned = false;
};

inline ValueInfo& info_of(Output output) { return output.op().node().outputs[output.index()]; }

/// "MatMul 'dense/MatMul' (model.py:41)"
std::string describe(const Node& node);
/// "model.py:41", or empty if the line is unknown.
std::string describe(SourceLocation location);

/// The argument of the signature that flattened input `index` belongs to.
const ArgDef& input_arg(const OpDef& op, const Attrs& attrs, int index);

}  // namespace suiro::detail
