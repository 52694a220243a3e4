// While loops, whose test and step the caller builds in graphs of their own.
#include <algorithm>
#include <memory>

#include "c_api/graphs.h"
#include "io/graph_message.h"
#include "io/tensor_name.h"
#include "suiro/build.h"
#include "suiro/control_flow.h"
#include "suiro/scope.h"

namespace suiro::c_api {
namespace {

/// The test or the step.
struct LoopPart : TF_Graph {
  void add_argument(DType dtype) {
    const GraphScope scope(graph);
    arguments.push_back(to_c(placeholder(dtype, Shape::unknown(), "loop_variable")));
  }

  /// Copies the nodes into the loop that is being built, and gives the copies of `results`.
  Outputs copy(const char* scope, const Outputs& values, const std::vector<Output>& results) const {
    proto::GraphDef def;
    io::graph_to_proto(graph, false, def);
    // The arguments are the first nodes, and `values` take their places.
    def.mutable_node()->DeleteSubrange(0, static_cast<int>(arguments.size()));
    const auto rename = [&](const std::string& input) {
      const io::TensorName name(input);
      const Operation op = graph.find(name.node);
      if (!op || op.id() >= std::ssize(arguments)) return input;
      return (name.is_control() ? "^" : "") + unbound_input(op.id());
    };
    for (proto::NodeDef& node : *def.mutable_node()) {
      for (std::string& input : *node.mutable_input()) input = rename(input);
    }
    ImportOptions options{.scope = scope};
    for (std::size_t i = 0; i < values.size(); ++i) {
      options.input_map.emplace_back(unbound_input(i), values[i]);
      options.input_map.emplace_back('^' + unbound_input(i), values[i]);
    }
    const ImportedGraph nodes = io::import_graph(def, proto::OpList::default_instance(), options);
    Outputs copies;
    for (const Output result : results) copies.push_back(nodes.output(rename(result.name())));
    return copies;
  }

  std::vector<TF_Output> arguments;
};

/// All that a TF_WhileParams points to. It is found again by its base, the test.
struct PendingLoop : LoopPart {
  TF_Graph* parent = nullptr;
  std::vector<Output> initial;
  LoopPart body;
  std::vector<TF_Output> body_results;
};

std::unique_ptr<PendingLoop> take_loop(const TF_WhileParams* params) {
  return std::unique_ptr<PendingLoop>(
      params != nullptr ? static_cast<PendingLoop*>(params->cond_graph) : nullptr);
}

Outputs add_loop(PendingLoop& loop, const TF_WhileParams& params) {
  const std::string name(given_text(params.name, "the loop's name"));
  require(params.cond_output.oper != nullptr, "the loop '{}' has no cond_output", name);
  const Output test = LockedGraph(&loop).output(params.cond_output);
  require(test.dtype() == DType::kBool, "cond_output is {}, but must be a bool", test.dtype());
  std::vector<Output> next;
  for (const Output start : loop.initial) {
    const TF_Output result = loop.body_results[next.size()];
    require(result.oper != nullptr, "the loop '{}' has no body_outputs[{}]", name, next.size());
    next.push_back(LockedGraph(&loop.body).output(result));
    require(next.back().dtype() == start.dtype(),
            "body_outputs[{}] is {}, but must be {} like '{}'", next.size() - 1,
            next.back().dtype(), start.dtype(), start.name());
  }

  const LockedGraph parent(loop.parent);
  const GraphScope scope(parent->graph);
  return while_loop(
      [&](const Outputs& values) { return Input(loop.copy("cond", values, {test}).front()); },
      [&](const Outputs& values) {
        const Outputs copies = loop.body.copy("body", values, next);
        return std::vector<Input>(copies.begin(), copies.end());
      },
      {loop.initial.begin(), loop.initial.end()},
      {.shape_invariants = std::vector<Shape>(next.size(), Shape::unknown())}, name);
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int count, TF_Status* status) {
  return guarded(status, {}, [&] {
    const LockedGraph parent(graph);
    auto loop = std::make_unique<PendingLoop>();
    loop->parent = graph;
    loop->initial = parent.outputs(inputs, count, "the array of inputs");
    require(count > 0, "a loop needs at least one variable");
    for (LoopPart* part : {static_cast<LoopPart*>(loop.get()), &loop->body}) {
      for (const Output start : loop->initial) part->add_argument(start.dtype());
      parent.share_functions(part->library);
    }
    loop->body_results.resize(count, {nullptr, -1});
    PendingLoop& made = *loop.release();
    return TF_WhileParams{.ninputs = count,
                          .cond_graph = &made,
                          .cond_inputs = made.arguments.data(),
                          .cond_output = {nullptr, -1},
                          .body_graph = &made.body,
                          .body_inputs = made.body.arguments.data(),
                          .body_outputs = made.body_results.data(),
                          .name = nullptr};
  });
}

void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs) {
  const std::unique_ptr<PendingLoop> loop = take_loop(params);
  guarded(status, [&] {
    given(loop.get(), "the loop");
    check_array(outputs, params->ninputs, "the array for the outputs");
    for (const Output result : add_loop(*loop, *params)) *outputs++ = to_c(result);
  });
}

void TF_AbortWhile(const TF_WhileParams* params) { take_loop(params); }

}  // extern "C"
