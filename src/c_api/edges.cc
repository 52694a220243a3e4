// Reading a node's names, inputs and outputs.
#include <algorithm>

#include "c_api/graphs.h"
#include "c_api/signatures.h"
#include "graph/graph_state.h"
#include "io/graph_message.h"

namespace suiro::c_api {
namespace {

constexpr int kRefOffset = proto::DT_FLOAT_REF - proto::DT_FLOAT;

TF_DataType c_type(DType dtype, bool is_ref) {
  return static_cast<TF_DataType>(static_cast<int>(dtype) + (is_ref ? kRefOffset : 0));
}

Output source_of(TF_Input input) { return given_operation(input.oper).input(input.index); }

std::vector<TF_Input> consumers_of(TF_Output given) {
  const Output output = given_output(given);
  std::vector<Operation> users = output.consumers();
  std::sort(users.begin(), users.end(), [](Operation a, Operation b) { return a.id() < b.id(); });
  users.erase(std::unique(users.begin(), users.end()), users.end());
  std::vector<TF_Input> inputs;
  for (const Operation user : users) {
    for (int i = 0; i < user.num_inputs(); ++i) {
      if (user.input(i) == output) inputs.push_back({to_c(user), i});
    }
  }
  return inputs;
}

std::vector<TF_Operation*> control_inputs_of(TF_Operation* oper) {
  std::vector<TF_Operation*> inputs;
  for (const Operation op : given_operation(oper).control_inputs()) inputs.push_back(to_c(op));
  return inputs;
}

std::vector<TF_Operation*> control_outputs_of(TF_Operation* oper) {
  const detail::Node& node = given_operation(oper).node();
  const auto lock = node.graph->lock();
  std::vector<TF_Operation*> outputs;
  for (int id = 0; id < node.graph->size(); ++id) {
    detail::Node* other = node.graph->at(id);
    if (std::count(other->control_inputs.begin(), other->control_inputs.end(), &node) > 0) {
      outputs.push_back(to_c(Operation(other)));
    }
  }
  return outputs;
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

const char* TF_OperationName(TF_Operation* oper) {
  return guarded(nullptr, [&] { return given_operation(oper).name().c_str(); });
}

const char* TF_OperationOpType(TF_Operation* oper) {
  return guarded(nullptr, [&] { return given_operation(oper).type().c_str(); });
}

const char* TF_OperationDevice(TF_Operation* oper) {
  return guarded(nullptr, [&] { return given_operation(oper).device().c_str(); });
}

void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* node_def, TF_Status* status) {
  guarded(status, [&] { fill_buffer(node_def, io::node_bytes(given_operation(oper))); });
}

int TF_OperationNumInputs(TF_Operation* oper) {
  return guarded(nullptr, [&] { return given_operation(oper).num_inputs(); });
}

int TF_OperationNumOutputs(TF_Operation* oper) {
  return guarded(nullptr, [&] { return given_operation(oper).num_outputs(); });
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return guarded(nullptr, [&] {
    const DType dtype = source_of(input).dtype();
    const detail::Node& node = given_operation(input.oper).node();
    return c_type(dtype, node.op->takes_handles &&
                             detail::input_arg(*node.op, node.attrs, input.index).is_ref);
  });
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  return guarded(nullptr, [&] {
    const Output tensor = given_output(output);
    return c_type(tensor.dtype(), tensor.is_ref());
  });
}

int TF_OperationInputListLength(TF_Operation* oper, const char* argument, TF_Status* status) {
  return guarded(status, -1, [&] {
    const detail::Node& node = given_operation(oper).node();
    return length_of(given_text(argument, "the argument's name"), node.op->inputs, node.attrs);
  });
}

int TF_OperationOutputListLength(TF_Operation* oper, const char* argument, TF_Status* status) {
  return guarded(status, -1, [&] {
    const detail::Node& node = given_operation(oper).node();
    return length_of(given_text(argument, "the argument's name"), node.op->outputs, node.attrs);
  });
}

TF_Output TF_OperationInput(TF_Input input) {
  return guarded(nullptr, {nullptr, -1}, [&] { return to_c(source_of(input)); });
}

void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int room) {
  guarded(nullptr, [&] {
    std::vector<TF_Output> all;
    for (const Output input : given_operation(oper).inputs()) all.push_back(to_c(input));
    write_array(all, inputs, room);
  });
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int room) {
  return guarded(nullptr, [&] { return write_array(consumers_of(output), consumers, room); });
}

int TF_OperationNumControlInputs(TF_Operation* oper) {
  return TF_OperationGetControlInputs(oper, nullptr, 0);
}

int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** inputs, int room) {
  return guarded(nullptr, [&] { return write_array(control_inputs_of(oper), inputs, room); });
}

int TF_OperationNumControlOutputs(TF_Operation* oper) {
  return TF_OperationGetControlOutputs(oper, nullptr, 0);
}

int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** outputs, int room) {
  return guarded(nullptr, [&] { return write_array(control_outputs_of(oper), outputs, room); });
}

}  // extern "C"
