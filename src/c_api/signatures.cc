#include "c_api/signatures.h"

#include <array>

#include "c_api/graphs.h"
#include "graph/registry.h"
#include "io/attr_value.h"

namespace suiro::c_api {
namespace {

void arg_to_proto(const ArgDef& arg, proto::OpDef::ArgDef& message) {
  message.set_name(arg.name);
  message.set_type(static_cast<proto::DataType>(arg.dtype));
  (arg.is_type_list ? *message.mutable_type_list_attr() : *message.mutable_type_attr()) =
      arg.type_attr;
  message.set_number_attr(arg.count_attr);
  message.set_is_ref(arg.is_ref);
}

void attr_def_to_proto(const AttrDef& attr, proto::OpDef::AttrDef& message) {
  constexpr std::array kNames = {"string", "int", "float", "bool", "type", "shape", "tensor"};
  const char* item = kNames[item_type(attr.kind)];
  message.set_name(attr.name);
  message.set_type(is_list(attr.kind) ? fmt::format("list({})", item) : item);
  if (attr.default_value) io::attr_to_proto(*attr.default_value, *message.mutable_default_value());
  if (!attr.allowed_types.empty()) {
    io::attr_to_proto(attr.allowed_types, *message.mutable_allowed_values());
  } else if (!attr.allowed_strings.empty()) {
    io::attr_to_proto(attr.allowed_strings, *message.mutable_allowed_values());
  }
}

void op_to_proto(const OpDef& op, proto::OpDef& message) {
  message.set_name(op.type);
  for (const ArgDef& arg : op.inputs) arg_to_proto(arg, *message.add_input_arg());
  for (const ArgDef& arg : op.outputs) arg_to_proto(arg, *message.add_output_arg());
  for (const AttrDef& attr : op.attrs) attr_def_to_proto(attr, *message.add_attr());
  message.set_is_stateful(op.effect != Effect::kNone || op.role == Role::kVariable);
}

}  // namespace

const OpDef& op_named(std::string_view type) {
  const OpDef* op = registry().find(type);
  if (op == nullptr) {
    fail(Code::kNotFound, "Op type not registered '{}': suiro has no such op", type);
  }
  return *op;
}

int length_of(const ArgDef& arg, const Attrs& attrs) {
  if (arg.is_type_list)
    return static_cast<int>(attrs.get<std::vector<DType>>(arg.type_attr).size());
  return arg.is_list() ? static_cast<int>(attrs.get<std::int64_t>(arg.count_attr)) : 1;
}

int length_of(std::string_view name, const std::vector<ArgDef>& args, const Attrs& attrs) {
  std::string names;
  for (const ArgDef& arg : args) {
    if (arg.name == name) return length_of(arg, attrs);
    names += (names.empty() ? "" : ", ") + arg.name;
  }
  fail("the op has no argument '{}'; it has [{}]", name, names);
}

TF_AttrType item_type(AttrKind kind) {
  switch (kind) {
    case AttrKind::kInt:
    case AttrKind::kInts:
      return TF_ATTR_INT;
    case AttrKind::kFloat:
    case AttrKind::kFloats:
      return TF_ATTR_FLOAT;
    case AttrKind::kBool:
      return TF_ATTR_BOOL;
    case AttrKind::kType:
    case AttrKind::kTypes:
      return TF_ATTR_TYPE;
    case AttrKind::kShape:
    case AttrKind::kShapes:
      return TF_ATTR_SHAPE;
    case AttrKind::kTensor:
      return TF_ATTR_TENSOR;
    default:
      return TF_ATTR_STRING;
  }
}

}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_type, TF_Buffer* op_def, TF_Status* status) {
  guarded(status, [&] {
    const LockedGraph locked(graph);
    proto::OpDef message;
    if (const proto::FunctionDef* function = locked.function(given_text(op_type, "the op type"))) {
      message = function->signature();
    } else {
      op_to_proto(op_named(op_type), message);
    }
    fill_buffer(op_def, message);
  });
}

TF_Buffer* TF_GetAllOpList() {
  return guarded(nullptr, [] {
    proto::OpList list;
    for (const OpDef* op : registry().all()) op_to_proto(*op, *list.add_op());
    return new_buffer(formats::message_bytes(list));
  });
}

}  // extern "C"
