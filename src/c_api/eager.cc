// The TFE_ calls: contexts, tensor handles and ops.
#include <algorithm>
#include <cctype>
#include <memory>

#include "c_api/boundary.h"
#include "c_api/config.h"
#include "c_api/eager_runtime.h"
#include "c_api/signatures.h"
#include "c_api/tensors.h"
#include "tensorflow/c/eager/c_api.h"

struct TFE_ContextOptions {
  suiro::SessionOptions engine;
};

struct TFE_Context {
  std::shared_ptr<suiro::c_api::EagerRuntime> runtime;
};

struct TFE_TensorHandle {
  /// Set for a resource, which may need its runtime until it is destroyed.
  std::shared_ptr<suiro::c_api::EagerRuntime> runtime;
  suiro::Tensor value;
};

struct TFE_Op final : suiro::c_api::OpRequest {
  bool accepts(const std::string& attr) const override {
    const auto decides = [&](const suiro::ArgDef& arg) {
      return arg.type_attr == attr || arg.count_attr == attr;
    };
    return !def.attr().contains(attr) &&
           std::none_of(op->inputs.begin(), op->inputs.begin() + matched_args, decides);
  }

  /// Notes that the next argument has been added, as a list or not.
  void match(bool as_list) {
    is_matching = is_matching && matched_args < std::ssize(op->inputs) &&
                  op->inputs[matched_args].is_list() == as_list;
    if (is_matching) ++matched_args;
  }

  void check_input(const TFE_TensorHandle* handle) const {
    const TFE_TensorHandle& input = suiro::c_api::given(handle, "an input");
    suiro::require(!input.runtime || input.runtime == runtime,
                   "{}: an input is a resource of another context", op->type);
  }

  void clear_inputs() {
    inputs.clear();
    lists.clear();
    matched_args = 0;
    is_matching = true;
  }

  TFE_Context* context = nullptr;
  std::shared_ptr<suiro::c_api::EagerRuntime> runtime;
  const suiro::OpDef* op = nullptr;
  std::vector<suiro::Tensor> inputs;
  /// How many of the signature's arguments have their inputs. The count stops at a list whose items
  /// are added one by one.
  int matched_args = 0;
  bool is_matching = true;
};
#include "suiro/device_spec.h"

namespace suiro::c_api {
namespace {

const Tensor& value_of(const TFE_TensorHandle* handle) {
  return given(handle, "the tensor handle").value;
}

std::shared_ptr<const EagerRuntime::Prepared> prepared(TFE_Op* op) {
  if (given(op, "the op").failure) std::rethrow_exception(op->failure);
  return op->runtime->prepare(*op, op->inputs);
}

bool names_cpu(std::string_view device) {
  const std::optional<DeviceSpec> spec = DeviceSpec::try_parse(device);
  return spec && spec->type.value_or("CPU") == "CPU" && spec->index.value_or(0) == 0;
}

TF_AttrType attr_type(const OpDef& op, const char* name, unsigned char* is_list_place) {
  const AttrDef* def = op.find_attr(given_text(name, "the attr's name"));
  require(def != nullptr, "{} has no attr named '{}'", op.type, name);
  given(is_list_place, "is_list") = is_list(def->kind) ? 1 : 0;
  return item_type(def->kind);
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

TFE_ContextOptions* TFE_NewContextOptions() { return new (std::nothrow) TFE_ContextOptions; }
void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto, size_t length,
                                 TF_Status* status) {
  guarded(status, [&] {
    given(options, "the options").engine =
        parse_config(given_bytes(proto, length, "the ConfigProto"));
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions*, unsigned char) {}
void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions*,
                                                TFE_ContextDevicePlacementPolicy) {}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return guarded(status, [&] {
    return new TFE_Context{
        std::make_shared<EagerRuntime>(options != nullptr ? options->engine : SessionOptions())};
  });
}

void TFE_DeleteContext(TFE_Context* context) { delete context; }

TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status) {
  return guarded(status, [&] {
    given(context, "the context");
    return new_device_list({.visible = std::vector<int>()});  // Single ops run on the CPU.
  });
}

void TFE_ContextClearCaches(TFE_Context* context) {
  guarded(nullptr, [&] { given(context, "the context").runtime->clear(); });
}

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return guarded(status, [&] { return new TFE_TensorHandle{nullptr, keep_tensor(tensor)}; });
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return guarded(status, [&] { return new TFE_TensorHandle(given(handle, "the tensor handle")); });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle, TFE_Context* /*context*/,
                                               const char* device, TF_Status* status) {
  return guarded(status, [&] {
    require(names_cpu(given_text(device, "the device")), "there is no device '{}', only '{}'",
            device, kCpuName);
    return new TFE_TensorHandle(given(handle, "the tensor handle"));
  });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) { delete handle; }

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return guarded(status, [&] { return to_c_tensor(value_of(handle)).release(); });
}

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return guarded(nullptr, [&] { return static_cast<TF_DataType>(value_of(handle).dtype()); });
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return guarded(status, -1, [&] { return value_of(handle).rank(); });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int axis, TF_Status* status) {
  return guarded(status, -1, [&] {
    const Shape& shape = value_of(handle).shape();
    require(axis >= 0 && axis < shape.rank(), "the shape {} has no axis {}", shape, axis);
    return shape[axis];
  });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return guarded(status, -1, [&] { return value_of(handle).size(); });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return guarded(status, [&] {
    given(handle, "the tensor handle");
    return kCpuName;
  });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return TFE_TensorHandleDeviceName(handle, status);
}

TFE_Op* TFE_NewOp(TFE_Context* context, const char* op_type, TF_Status* status) {
  return guarded(status, [&] {
    auto op = std::make_unique<TFE_Op>();
    op->context = context;
    op->runtime = given(context, "the context").runtime;
    op->op = &op_named(given_text(op_type, "the op type"));
    op->def.set_op(op_type);
    op->inputs.reserve(op->op->inputs.size());
    return op.release();
  });
}

void TFE_DeleteOp(TFE_Op* op) { delete op; }

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return guarded(status, [&] { return given(op, "the op").def.op().c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return guarded(status, [&] { return given(op, "the op").context; });
}

void TFE_OpSetDevice(TFE_Op* op, const char* device, TF_Status* status) {
  amend(op, status, [&] { op->def.set_device(device != nullptr ? device : ""); });
}

const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status) {
  return guarded(status, [&] { return given(op, "the op").def.device().c_str(); });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  amend(op, status, [&] {
    op->check_input(input);
    op->inputs.push_back(input->value);
    op->match(false);
  });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int count, TF_Status* status) {
  amend(op, status, [&] {
    const std::span items = given_array(inputs, count, "the list of inputs");
    for (const TFE_TensorHandle* input : items) op->check_input(input);
    op->lists.push_back({static_cast<int>(op->inputs.size()), count});
    for (const TFE_TensorHandle* input : items) op->inputs.push_back(input->value);
    op->match(true);
  });
}

int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status) {
  return guarded(status, -1, [&] { return static_cast<int>(given(op, "the op").inputs.size()); });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* argument, TF_Status* status) {
  return guarded(status, -1, [&] {
    const auto ready = prepared(op);
    return length_of(given_text(argument, "the argument's name"), op->op->inputs,
                     ready->node->attrs);
  });
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* argument, TF_Status* status) {
  return guarded(status, -1, [&] {
    const auto ready = prepared(op);
    return length_of(given_text(argument, "the argument's name"), op->op->outputs,
                     ready->node->attrs);
  });
}

TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* name, unsigned char* is_list,
                              TF_Status* status) {
  return guarded(status, [&] { return attr_type(*given(op, "the op").op, name, is_list); });
}

TF_AttrType TFE_OpNameGetAttrType(TFE_Context* /*context*/, const char* op_type, const char* name,
                                  unsigned char* is_list, TF_Status* status) {
  return guarded(status, [&] {
    return attr_type(op_named(given_text(op_type, "the op type")), name, is_list);
  });
}

void TFE_OpSetAttrString(TFE_Op* op, const char* name, const void* value, size_t length) {
  set_string(op, name, value, length);
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* name, const void* const* values,
                             const size_t* lengths, int count) {
  set_strings(op, name, values, lengths, count);
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* name, int64_t value) { set_int(op, name, value); }

void TFE_OpSetAttrIntList(TFE_Op* op, const char* name, const int64_t* values, int count) {
  set_ints(op, name, values, count);
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* name, float value) { set_float(op, name, value); }

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* name, const float* values, int count) {
  set_floats(op, name, values, count);
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* name, unsigned char value) {
  set_bool(op, name, value);
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* name, const unsigned char* values, int count) {
  set_bools(op, name, values, count);
}

void TFE_OpSetAttrType(TFE_Op* op, const char* name, TF_DataType value) {
  set_type(op, name, value);
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* name, const TF_DataType* values, int count) {
  set_types(op, name, values, count);
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  set_shape(op, name, dims, num_dims, status);
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* name, const int64_t** dims, const int* num_dims,
                            int count, TF_Status* status) {
  set_shapes(op, name, dims, num_dims, count, status);
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* name, TF_Tensor* value, TF_Status* status) {
  set_tensor(op, name, value, status);
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* name, const char* function, size_t length) {
  set_function(op, name, function, length);
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** results, int* count, TF_Status* status) {
  guarded(status, [&] {
    const std::span places =
        given_array(results, given(count, "the count of results"), "the array for the results");
    const auto ready = prepared(op);
    require(ready->node->outputs.size() <= places.size(),
            "{} has {} outputs, but there is room for {}", op->def.op(),
            ready->node->outputs.size(), places.size());
    std::vector<Tensor> values = op->runtime->run(*ready, op->inputs);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const bool is_resource = values[i].dtype() == DType::kResource;
      places[i] = new TFE_TensorHandle{is_resource ? op->runtime : nullptr, std::move(values[i])};
    }
    *count = static_cast<int>(values.size());
    op->clear_inputs();
  });
}

}  // extern "C"
