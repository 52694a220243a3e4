// The C++ parts of Python's Graph, Operation and Tensor, which subclass them.
#pragma once

#include <vector>

#include "casters.h"

namespace suiro::python {

/// Found from its graph through GraphState::host_object.
struct GraphHandle {
  /// The Python objects made so far for one node.
  struct NodeObjects {
    nb::object operation;
    nb::object first_output;
    std::vector<nb::object> later_outputs;
  };

  GraphHandle(Graph graph, nb::handle self);
  GraphHandle(const GraphHandle&) = delete;
  GraphHandle& operator=(const GraphHandle&) = delete;
  ~GraphHandle();

  Graph graph;
  nb::handle self;
  /// By node id.
  std::vector<NodeObjects> nodes;
};

struct OperationHandle {
  Operation op;
  nb::object graph;
};

struct OutputHandle {
  Output output;
  nb::object graph;
};

/// Null unless `value` is a Tensor.
const OutputHandle* output_handle(nb::handle value);
/// Null unless `value` is an Operation.
const OperationHandle* operation_handle(nb::handle value);

}  // namespace suiro::python
