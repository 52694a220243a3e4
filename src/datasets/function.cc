#include "datasets/function.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/fail.h"
#include "datasets/seeds.h"
#include "exec/precedence.h"
#include "flow/collector.h"
#include "graph/graph_state.h"
#include "suiro/scope.h"

namespace suiro::datasets {
namespace {

/// The function that a thread is tracing.
class Tracing {
 public:
  explicit Tracing(Graph graph)
      : graph_(std::move(graph)),
        first_id_(graph_.num_operations()),
        outer_(std::exchange(innermost_, this)) {}
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;
  ~Tracing() { innermost_ = outer_; }

  static void lift(const Graph& graph, int first_id) {
    if (innermost_ == nullptr || innermost_->graph_ != graph) return;
    for (int id = first_id; id < graph.num_operations(); ++id) innermost_->lifted_.insert(id);
  }

  /// The nodes that must run whether or not the results need them.
  std::vector<Operation> effects() const {
    std::vector<Operation> effects;
    std::set<int> uninitialized;
    for (int id = first_id_; id < graph_.num_operations(); ++id) {
      const Operation op(graph_.state().at(id));
      if (op.node().op->role == Role::kVariable) uninitialized.insert(id);
      if (!matters_unfetched(op)) continue;
      // The first write to a variable that the function makes is its initializer.
      const bool assigns = op.type() == "Assign" || op.type() == "AssignVariableOp";
      if (assigns && uninitialized.erase(op.input(0).op().id()) > 0) continue;
      if (!lifted_.contains(id)) effects.push_back(op);
    }
    return effects;
  }

  Outputs captured_by(const Outputs& results) const {
    Outputs captured;
    std::vector<Operation> pending;
    std::set<int> seen;
    const auto visit = [&](Operation op) {
      if (op.id() >= first_id_ && seen.insert(op.id()).second) pending.push_back(op);
    };
    const auto use = [&](Output tensor) {
      visit(tensor.op());
      if (tensor.op().id() < first_id_ && is_captured(tensor) &&
          std::ranges::find(captured, tensor) == captured.end()) {
        captured.push_back(tensor);
      }
    };
    std::ranges::for_each(results, use);
    while (!pending.empty()) {
      const Operation op = pending.back();
      pending.pop_back();
      std::ranges::for_each(op.inputs(), use);
      std::ranges::for_each(op.control_inputs(), visit);
    }
    return captured;
  }

 private:
  static bool matters_unfetched(Operation op) {
    // The engine treats these as having state, but only their results matter.
    constexpr std::array<std::string_view, 6> kWithoutEffect = {
        "IteratorToStringHandle", "MatchingFiles",    "PyFuncStateless", "ReadFile",
        "TensorArrayConcatV3",    "TensorArraySizeV3"};
    const OpDef& type = *op.node().op;
    return type.kernel_function != nullptr && has_side_effect(type) &&
           std::ranges::find(kWithoutEffect, type.type) == kWithoutEffect.end();
  }

  /// The session's state is not, since the function can reach that by itself.
  static bool is_captured(Output tensor) {
    const Role role = tensor.op().node().op->role;
    if (tensor.dtype() == DType::kResource) {
      return tensor.op().type().find("Dataset") != std::string::npos ||
             tensor.op().type() == "Placeholder";
    }
    return role != Role::kConstant && !tensor.is_ref();
  }

  static inline thread_local Tracing* innermost_ = nullptr;

  Graph graph_;
  int first_id_;
  Tracing* outer_;
  std::set<int> lifted_;
};

void append_names(const Outputs& tensors, std::vector<std::string>& names) {
  for (const Output tensor : tensors) names.push_back(tensor.name());
}

}  // namespace

Output TracedFunction::called_by(std::string_view type, std::vector<Input> inputs,
                                 const Name& name) const {
  std::vector<std::string> argument_names;
  std::vector<std::string> result_names;
  append_names(arguments, argument_names);
  append_names(captured, argument_names);
  append_names(results, result_names);
  inputs.emplace_back(captured);
  return create_op(type, inputs, {{"arguments", argument_names}, {"results", result_names}}, name)
      .output();
}

TracedFunction trace(std::string_view name, const Components& components,
                     FunctionRef<Outputs(const Outputs&)> body) {
  const Graph graph = default_graph();
  const int first_id = graph.num_operations();
  TracedFunction function;
  {
    const Tracing tracing(graph);
    const InitScope outside;
    const NameScope scope(name);
    // In TensorFlow a function is a graph of its own, whose count starts at 0.
    const CountedAs uncounted(0, graph);
    graph.state().seed_offset = -first_id;
    for (const Component& component : components) {
      function.arguments.push_back(placeholder(component.dtype, component.shape, "element"));
    }
    function.results = body(function.arguments);
    for (const Output result : function.results) {
      if (result && result.graph() == graph) continue;
      fail(Code::kBadValue, "a dataset's function must return tensors of the dataset's graph");
    }
    if (const std::vector<Operation> effects = tracing.effects(); !effects.empty()) {
      Collector collector("effects");
      for (const Operation op : effects) collector.collect(op);
      const ControlDependencies after({collector.barrier()});
      for (Output& result : function.results) result = identity(result);
    }
    function.captured = tracing.captured_by(function.results);
  }
  note_lifted(graph, first_id);
  return function;
}

void note_lifted(const Graph& graph, int first_id) { Tracing::lift(graph, first_id); }

Output checked_condition(Output holds) {
  if (holds.dtype() != DType::kBool || !holds.shape().is_compatible_with({})) {
    fail(Code::kBadValue, "the predicate must return a scalar bool, but '{}' is {} of shape {}",
         holds.name(), holds.dtype(), holds.shape());
  }
  return holds;
}

}  // namespace suiro::datasets
