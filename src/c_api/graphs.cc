#include "c_api/graphs.h"

#include <algorithm>
#include <set>

#include "c_api/tensors.h"
#include "graph/evaluate.h"
#include "graph/graph_state.h"
#include "io/graph_message.h"

namespace suiro::c_api {
namespace {

std::set<std::string> function_names(const proto::FunctionDefLibrary& library) {
  std::set<std::string> names;
  for (const auto& function : library.function()) names.insert(function.signature().name());
  return names;
}

bool is_constant(Output output, const Graph& graph) {
  const std::vector<bool> needed = ancestors_of({output}, graph);
  for (int id = 0; id < std::ssize(needed); ++id) {
    const OpDef& op = *graph.state().at(id)->op;
    const bool is_pure = op.effect == Effect::kNone && op.trait<MeantToBeFed>() == nullptr &&
                         (op.role == Role::kKernel || op.role == Role::kConstant ||
                          op.role == Role::kIdentity || op.role == Role::kNoOp);
    if (needed[id] && !is_pure) return false;
  }
  return true;
}

}  // namespace

Operation given_operation(const TF_Operation* oper) {
  if (oper == nullptr) {
    fail("an operation is null, as TF_GraphOperationByName gives for a name that is absent");
  }
  return Operation(reinterpret_cast<detail::Node*>(const_cast<TF_Operation*>(oper)));
}

Output given_output(TF_Output output) {
  const Operation op = given_operation(output.oper);
  if (output.index < 0 || output.index >= op.num_outputs()) {
    fail(Code::kOutOfRange, "{} has {} outputs, so it has no output {}", describe(op.node()),
         op.num_outputs(), output.index);
  }
  return {op, output.index};
}

Operation LockedGraph::operation(const TF_Operation* oper) const {
  const Operation op = given_operation(oper);
  if (op.node().graph != &held_.graph.state()) {
    fail("{} belongs to another graph", describe(op.node()));
  }
  return op;
}

Output LockedGraph::output(TF_Output output) const {
  operation(output.oper);
  return given_output(output);
}

std::vector<Output> LockedGraph::outputs(const TF_Output* outputs, int count,
                                         const char* what) const {
  std::vector<Output> all;
  for (const TF_Output one : given_array(outputs, count, what)) all.push_back(output(one));
  return all;
}

bool LockedGraph::uses_name(std::string_view name) const {
  const std::string scope = std::string(name) + '/';
  const std::vector<Operation> all = held_.graph.operations();
  return std::any_of(all.begin(), all.end(), [&](Operation op) {
    return op.name() == name || op.name().starts_with(scope);
  });
}

const proto::FunctionDef* LockedGraph::function(std::string_view name) const {
  for (const auto& function : held_.library.function()) {
    if (function.signature().name() == name) return &function;
  }
  return nullptr;
}

void LockedGraph::adopt_functions(proto::FunctionDefLibrary& library) const {
  std::set<std::string> names = function_names(held_.library);
  for (auto& function : *library.mutable_function()) {
    if (!names.insert(function.signature().name()).second) continue;
    held_.library.add_function()->Swap(&function);
  }
}

void LockedGraph::share_functions(proto::FunctionDefLibrary& library) const {
  const std::set<std::string> names = function_names(library);
  for (const auto& function : held_.library.function()) {
    if (!names.contains(function.signature().name())) *library.add_function() = function;
  }
}

std::vector<bool> ancestors_of(const std::vector<Output>& outputs, const Graph& graph) {
  std::vector<bool> found(graph.num_operations());
  std::vector<const detail::Node*> waiting;
  const auto visit = [&](const detail::Node& node) {
    if (!found[node.id]) waiting.push_back(&node);
    found[node.id] = true;
  };
  for (const Output output : outputs) visit(output.op().node());
  while (!waiting.empty()) {
    const detail::Node& node = *waiting.back();
    waiting.pop_back();
    for (const Output input : node.inputs) visit(input.op().node());
    for (const detail::Node* dependency : node.control_inputs) visit(*dependency);
  }
  return found;
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_Graph* TF_NewGraph() {
  return guarded(nullptr, [] { return new TF_Graph; });
}

void TF_DeleteGraph(TF_Graph* graph) { delete graph; }

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name) {
  return guarded(
      nullptr, [&] { return to_c(LockedGraph(graph)->graph.find(given_text(name, "the name"))); });
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position) {
  return guarded(nullptr, [&]() -> TF_Operation* {
    const LockedGraph locked(graph);
    detail::GraphState& state = locked->graph.state();
    if (given(position, "the position") >= static_cast<size_t>(state.size())) return nullptr;
    return to_c(Operation(state.at(static_cast<int>((*position)++))));
  });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  return guarded(status, -1, [&] { return LockedGraph(graph).output(output).shape().rank(); });
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  guarded(status, [&] {
    const LockedGraph locked(graph);
    const Output tensor = locked.output(output);
    require(tensor.shape().rank() == num_dims,
            "'{}' has the shape {}, so num_dims must be {}, not {}", tensor.name(), tensor.shape(),
            tensor.shape().rank(), num_dims);
    if (num_dims > 0) write_array(tensor.shape().dims(), dims, num_dims);
  });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  guarded(status,
          [&] { LockedGraph(graph).output(output).set_shape(given_shape(dims, num_dims)); });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  return guarded(status, [&] {
    given(result, "the place for the result") = nullptr;
    const LockedGraph locked(graph);
    const Output tensor = locked.output(output);
    Tensor value = tensor.static_value().clone();
    if (!value && is_constant(tensor, locked->graph)) value = Session(locked->graph).run(tensor);
    if (value) *result = to_c_tensor(std::move(value)).release();
    return *result != nullptr;
  });
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status) {
  guarded(status, [&] {
    const LockedGraph locked(graph);
    proto::GraphDef message;
    io::graph_to_proto(locked->graph, false, message);
    locked.share_functions(*message.mutable_library());
    fill_buffer(graph_def, message);
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status) {
  guarded(status, [&] {
    given(graph, "the graph");
    // Every graph is written in the same version.
    fill_buffer(version_def, GraphDef(Graph()).message().versions());
  });
}

}  // extern "C"
