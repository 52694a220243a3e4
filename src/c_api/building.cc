// Adding nodes one at a time.
#include <algorithm>
#include <cctype>
#include <memory>

#include "c_api/graphs.h"
#include "c_api/op_request.h"
#include "c_api/tensors.h"
#include "formats/tensor_proto.h"
#include "graph/graph_state.h"

struct TF_OperationDescription final : suiro::c_api::OpRequest {
  TF_Graph* graph = nullptr;
  std::vector<TF_Output> inputs;
  std::vector<TF_Operation*> controls;
};

namespace suiro::c_api {
namespace {

bool is_node_name(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-' || c == '/' || c == '>';
  });
}

/// The names of the functions that a node would call.
std::vector<std::string> callee_names(const LockedGraph& graph, const proto::NodeDef& def) {
  std::vector<std::string> names;
  if (graph.function(def.op()) != nullptr) names.push_back(def.op());
  for (const auto& entry : def.attr()) {
    if (entry.second.has_func()) names.push_back(entry.second.func().name());
    for (const auto& branch : entry.second.list().func()) names.push_back(branch.name());
  }
  return names;
}

/// Calls are inlined as graphs are imported, so this imports a graph of the one node.
Operation add_call(const LockedGraph& graph, proto::NodeDef def, const detail::Node& node) {
  ImportOptions options;
  for (const Output input : node.inputs) {
    def.add_input(unbound_input(def.input_size()));
    options.input_map.emplace_back(*def.input().rbegin(), input);
  }
  for (detail::Node* dependency : node.control_inputs) {
    def.add_input('^' + unbound_input(def.input_size()));
    options.input_map.emplace_back(*def.input().rbegin(), Output(Operation(dependency), 0));
  }
  if ((def.op() == "If" || def.op() == "StatelessIf") && !node.inputs.empty()) {
    (*def.mutable_attr())["Tcond"].set_type(static_cast<proto::DataType>(node.inputs[0].dtype()));
  }
  proto::GraphDef graph_def;
  *graph_def.add_node() = std::move(def);
  graph_def.mutable_versions()->CopyFrom(GraphDef(Graph()).message().versions());
  graph.share_functions(*graph_def.mutable_library());
  Operation call;
  graph.import(graph_def, options,
               [&](const ImportedGraph& nodes) { call = nodes.operation(node.name); });
  return call;
}

Operation finish(TF_OperationDescription& request) {
  if (request.failure) std::rethrow_exception(request.failure);
  const LockedGraph graph(request.graph);
  detail::Node node;
  node.graph = &graph->graph.state();
  node.name = request.def.name();
  node.device = request.def.device();
  const std::vector<std::string> callees = callee_names(graph, request.def);
  try {
    require(is_node_name(node.name), "a name must be made of letters, digits and . _ - / >");
    require(!graph->graph.find(node.name), "the graph already has a node of that name");
    for (const TF_Output input : request.inputs) node.inputs.push_back(graph.output(input));
    for (TF_Operation* control : request.controls) {
      node.control_inputs.push_back(&graph.operation(control).node());
    }
    for (const std::string& callee : callees) {
      if (graph.function(callee) != nullptr) continue;
      fail(Code::kNotFound, "the graph has no function '{}'; add it with TF_GraphCopyFunction",
           callee);
    }
  } catch (const Error& error) {
    fail(error.code(), "{} '{}': {}", request.def.op(), node.name, error.what());
  }
  if (!callees.empty()) return add_call(graph, std::move(request.def), node);
  const Operation op = add_requested(std::move(request.def), request.lists, std::move(node));
  graph->graph.state().unique_name(op.name(), true);
  return op;
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type, const char* name) {
  return guarded(nullptr, [&] {
    auto* description = new TF_OperationDescription;
    description->graph = graph;
    amend(description, nullptr, [&] {
      *description->def.mutable_op() = given_text(op_type, "the op type");
      *description->def.mutable_name() = given_text(name, "the node's name");
    });
    return description;
  });
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* description, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(description);
  return guarded(status, [&] { return to_c(finish(given(description, "the description"))); });
}

TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* op_type,
                                               const char* name) {
  return TF_NewOperation(graph, op_type, name);
}

TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* description, TF_Status* status) {
  return TF_FinishOperation(description, status);
}

void TF_AddInput(TF_OperationDescription* description, TF_Output input) {
  amend(description, nullptr, [&] { description->inputs.push_back(input); });
}

void TF_AddInputList(TF_OperationDescription* description, const TF_Output* inputs, int count) {
  amend(description, nullptr, [&] {
    const std::span items = given_array(inputs, count, "the list of inputs");
    description->lists.push_back({static_cast<int>(description->inputs.size()), count});
    description->inputs.insert(description->inputs.end(), items.begin(), items.end());
  });
}

void TF_AddControlInput(TF_OperationDescription* description, TF_Operation* input) {
  amend(description, nullptr, [&] { description->controls.push_back(input); });
}

void TF_SetDevice(TF_OperationDescription* description, const char* device) {
  amend(description, nullptr,
        [&] { *description->def.mutable_device() = given_text(device, "the device"); });
}

void TF_ColocateWith(TF_OperationDescription* description, TF_Operation* other) {
  amend(description, nullptr, [&] {
    const std::string group = "loc:@" + given_operation(other).name();
    auto& groups = *(*description->def.mutable_attr())["_class"].mutable_list();
    if (std::count(groups.s().begin(), groups.s().end(), group) == 0) groups.add_s(group);
  });
}

void TF_SetAttrString(TF_OperationDescription* description, const char* name, const void* value,
                      size_t length) {
  set_string(description, name, value, length);
}

void TF_SetAttrStringList(TF_OperationDescription* description, const char* name,
                          const void* const* values, const size_t* lengths, int count) {
  set_strings(description, name, values, lengths, count);
}

void TF_SetAttrInt(TF_OperationDescription* description, const char* name, int64_t value) {
  set_int(description, name, value);
}

void TF_SetAttrIntList(TF_OperationDescription* description, const char* name,
                       const int64_t* values, int count) {
  set_ints(description, name, values, count);
}

void TF_SetAttrFloat(TF_OperationDescription* description, const char* name, float value) {
  set_float(description, name, value);
}

void TF_SetAttrFloatList(TF_OperationDescription* description, const char* name,
                         const float* values, int count) {
  set_floats(description, name, values, count);
}

void TF_SetAttrBool(TF_OperationDescription* description, const char* name, unsigned char value) {
  set_bool(description, name, value);
}

void TF_SetAttrBoolList(TF_OperationDescription* description, const char* name,
                        const unsigned char* values, int count) {
  set_bools(description, name, values, count);
}

void TF_SetAttrType(TF_OperationDescription* description, const char* name, TF_DataType value) {
  set_type(description, name, value);
}

void TF_SetAttrTypeList(TF_OperationDescription* description, const char* name,
                        const TF_DataType* values, int count) {
  set_types(description, name, values, count);
}

void TF_SetAttrShape(TF_OperationDescription* description, const char* name, const int64_t* dims,
                     int num_dims) {
  set_shape(description, name, dims, num_dims, nullptr);
}

void TF_SetAttrShapeList(TF_OperationDescription* description, const char* name,
                         const int64_t* const* dims, const int* num_dims, int count) {
  set_shapes(description, name, dims, num_dims, count, nullptr);
}

void TF_SetAttrTensor(TF_OperationDescription* description, const char* name, TF_Tensor* value,
                      TF_Status* status) {
  set_tensor(description, name, value, status);
}

void TF_SetAttrTensorList(TF_OperationDescription* description, const char* name,
                          TF_Tensor* const* values, int count, TF_Status* status) {
  set_attr(description, name, status, [&](proto::AttrValue& attr) {
    auto& list = *attr.mutable_list();
    for (const TF_Tensor* value : given_array(values, count, "the list")) {
      tensor_to_proto(borrow_tensor(value), *list.add_tensor());
    }
  });
}

void TF_SetAttrFuncName(TF_OperationDescription* description, const char* name,
                        const char* function, size_t length) {
  set_function(description, name, function, length);
}

void TF_SetAttrPlaceholder(TF_OperationDescription* description, const char* name,
                           const char* /*placeholder*/) {
  set_attr(description, name, nullptr, [](proto::AttrValue&) {
    fail(Code::kUnimplemented, "suiro does not support TF_SetAttrPlaceholder; give it a value");
  });
}

void TF_SetAttrTensorShapeProto(TF_OperationDescription* description, const char* name,
                                const void* proto, size_t length, TF_Status* status) {
  set_attr(description, name, status, [&](proto::AttrValue& attr) {
    parse(given_bytes(proto, length, "the message"), *attr.mutable_shape());
  });
}

void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* description, const char* name,
                                    const void* const* protos, const size_t* lengths, int count,
                                    TF_Status* status) {
  set_attr(description, name, status, [&](proto::AttrValue& attr) {
    auto& list = *attr.mutable_list();
    check_array(lengths, count, "the array of lengths");
    for (const void* message : given_array(protos, count, "the list")) {
      parse(given_bytes(message, *lengths++, "a message"), *list.add_shape());
    }
  });
}

void TF_SetAttrValueProto(TF_OperationDescription* description, const char* name, const void* proto,
                          size_t length, TF_Status* status) {
  set_attr(description, name, status,
           [&](proto::AttrValue& attr) { parse(given_bytes(proto, length, "the message"), attr); });
}

}  // extern "C"
