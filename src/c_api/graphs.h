// Graphs and their nodes. A TF_Operation is the engine's Node under another name.
#pragma once

#include <string_view>
#include <vector>

#include "c_api/boundary.h"
#include "core/function_ref.h"
#include "core/mutex.h"
#include "formats/proto/graph.pb.h"
#include "graph/node.h"
#include "suiro/graph_def.h"

struct TF_Graph {
  /// Held by every call that is given the graph, so that no other sees half an import.
  mutable suiro::Mutex mutex;
  suiro::Graph graph;
  /// The functions that were imported or copied in.
  suiro::proto::FunctionDefLibrary library;
  /// Until then, an empty `graph` can be replaced and nobody can tell.
  bool has_had_session = false;
};

namespace suiro::c_api {

inline TF_Operation* to_c(Operation op) {
  return op ? reinterpret_cast<TF_Operation*>(&op.node()) : nullptr;
}
inline TF_Output to_c(Output output) { return {to_c(output.op()), output ? output.index() : -1}; }

/// These throw for a null node or an index out of range.
Operation given_operation(const TF_Operation* oper);
Output given_output(TF_Output output);

/// Keeps other calls off a graph.
class LockedGraph {
 public:
  explicit LockedGraph(TF_Graph* graph) : held_(given(graph, "the graph")), lock_(held_.mutex) {}

  TF_Graph* operator->() const { return &held_; }
  /// These also throw for a node of another graph.
  Operation operation(const TF_Operation* oper) const;
  Output output(TF_Output output) const;
  std::vector<Output> outputs(const TF_Output* outputs, int count, const char* what) const;

  /// Whether a node has that name, or is in that scope.
  bool uses_name(std::string_view name) const;
  /// Null if there is none.
  const proto::FunctionDef* function(std::string_view name) const;
  /// Takes the functions that it lacks from `library`.
  void adopt_functions(proto::FunctionDefLibrary& library) const;
  /// Adds the functions that `library` lacks to it.
  void share_functions(proto::FunctionDefLibrary& library) const;

  /// Adds all the nodes of `graph_def`, or throws and adds none. `inspect` may throw to refuse
  /// them. Its last call is given the nodes that stay, and an earlier one those of a trial.
  void import(const proto::GraphDef& graph_def, const ImportOptions& options,
              FunctionRef<void(const ImportedGraph&)> inspect) const;

 private:
  TF_Graph& held_;
  std::lock_guard<Mutex> lock_;
};

/// An input of a GraphDef that only an input map can supply.
inline std::string unbound_input(std::size_t number) {
  return fmt::format("$unbound_inputs_{}", number);
}

/// The nodes that `outputs` depend on, their own included, as flags by id.
std::vector<bool> ancestors_of(const std::vector<Output>& outputs, const Graph& graph);

}  // namespace suiro::c_api
