// Reading a node's attrs, as its NodeDef has them.
#include <algorithm>
#include <array>

#include "c_api/graphs.h"
#include "c_api/signatures.h"
#include "c_api/tensors.h"
#include "formats/tensor_proto.h"
#include "graph/graph_state.h"
#include "io/attr_value.h"
#include "io/node_def.h"

namespace suiro::c_api {
namespace {

proto::NodeDef def_of(const detail::Node& node) {
  const auto lock = node.graph->lock();
  proto::NodeDef def;
  io::node_to_proto(node, false, def);
  // A file leaves out some that have their defaults.
  for (const AttrDef& attr : node.op->attrs) {
    if (def.attr().contains(attr.name)) continue;
    io::attr_to_proto(node.attrs.at(attr.name), (*def.mutable_attr())[attr.name]);
  }
  return def;
}

std::vector<std::string> attr_names(TF_Operation* oper) {
  const proto::NodeDef def = def_of(given_operation(oper).node());
  std::vector<std::string> names;
  for (const auto& entry : def.attr()) names.push_back(entry.first);
  std::sort(names.begin(), names.end());
  return names;
}

std::string attr_name(TF_Operation* oper, int index) {
  std::vector<std::string> names = attr_names(oper);
  if (index < 0 || index >= std::ssize(names)) {
    fail(Code::kOutOfRange, "the node has {} attrs, so it has no attr {}", names.size(), index);
  }
  return std::move(names[index]);
}

proto::AttrValue attr_value(TF_Operation* oper, const char* name) {
  const detail::Node& node = given_operation(oper).node();
  const Attr* held = node.attrs.find(given_text(name, "the attr's name"));
  proto::AttrValue value;
  // A constant's NodeDef may be large.
  if (held != nullptr && node.op->role == Role::kConstant) {
    io::attr_to_proto(*held, value);
    return value;
  }
  proto::NodeDef def = def_of(node);
  require(def.attr().contains(name), "{} has no attr named '{}'", describe(node), name);
  return std::move(def.mutable_attr()->at(name));
}

/// `if_empty` is the type of a list with no items.
TF_AttrMetadata list_metadata(const proto::AttrValue::ListValue& list, TF_AttrType if_empty) {
  TF_AttrMetadata metadata{1, 0, if_empty, -1};
  const std::array<std::pair<TF_AttrType, int>, 8> sizes = {{
      {TF_ATTR_STRING, list.s_size()},
      {TF_ATTR_INT, list.i_size()},
      {TF_ATTR_FLOAT, list.f_size()},
      {TF_ATTR_BOOL, list.b_size()},
      {TF_ATTR_TYPE, list.type_size()},
      {TF_ATTR_SHAPE, list.shape_size()},
      {TF_ATTR_TENSOR, list.tensor_size()},
      {TF_ATTR_FUNC, list.func_size()},
  }};
  for (const auto& [type, size] : sizes) {
    if (size > 0) metadata = {1, size, type, -1};
  }
  if (metadata.type == TF_ATTR_STRING || metadata.type == TF_ATTR_SHAPE) metadata.total_size = 0;
  for (const std::string& text : list.s()) metadata.total_size += std::ssize(text);
  for (const auto& shape : list.shape()) metadata.total_size += shape.dim_size();
  return metadata;
}

TF_AttrMetadata metadata_of(const proto::AttrValue& value, TF_AttrType if_empty) {
  const auto single = [](TF_AttrType type, std::int64_t size = -1) {
    return TF_AttrMetadata{0, -1, type, size};
  };
  if (value.has_s()) return single(TF_ATTR_STRING, std::ssize(value.s()));
  if (value.has_i()) return single(TF_ATTR_INT);
  if (value.has_f()) return single(TF_ATTR_FLOAT);
  if (value.has_b()) return single(TF_ATTR_BOOL);
  if (value.has_type()) return single(TF_ATTR_TYPE);
  if (value.has_shape()) {
    return single(TF_ATTR_SHAPE, value.shape().unknown_rank() ? -1 : value.shape().dim_size());
  }
  if (value.has_tensor()) return single(TF_ATTR_TENSOR);
  if (value.has_placeholder()) return single(TF_ATTR_PLACEHOLDER);
  if (value.has_func()) return single(TF_ATTR_FUNC);
  return list_metadata(value.list(), if_empty);
}

std::string kind_name(TF_AttrType type, bool is_list) {
  constexpr std::array kNames = {"string", "int",    "float",       "bool",    "type",
                                 "shape",  "tensor", "placeholder", "function"};
  return is_list ? fmt::format("list({})", kNames[type]) : kNames[type];
}

proto::AttrValue typed_attr(TF_Operation* oper, const char* name, TF_AttrType type,
                            bool is_list = false) {
  proto::AttrValue value = attr_value(oper, name);
  const TF_AttrMetadata found = metadata_of(value, type);
  if (found.type != type || (found.is_list != 0) != is_list) {
    fail("the attr '{}' of {} is of kind {}, not {}", name, describe(given_operation(oper).node()),
         kind_name(found.type, found.is_list != 0), kind_name(type, is_list));
  }
  return value;
}

proto::AttrValue::ListValue list_attr(TF_Operation* oper, const char* name, TF_AttrType type) {
  return std::move(*typed_attr(oper, name, type, true).mutable_list());
}

template <class T, class Value>
void write_value(T* place, Value value) {
  given(place, "the place for the result") = static_cast<T>(value);
}

/// Fills `places` with what `make` gives for each item, or frees all that it gave.
template <class Items, class T, class Make>
void write_new(const Items& items, T** places, int room, void (*destroy)(T*), const Make& make) {
  check_array(places, room, "the array for the results");
  std::vector<std::unique_ptr<T, void (*)(T*)>> made;
  made.reserve(items.size());
  for (int i = 0; i < std::min(room, items.size()); ++i) made.emplace_back(make(items[i]), destroy);
  for (auto& one : made) *places++ = one.release();
}

TF_Tensor* new_tensor(const proto::TensorProto& message) {
  return to_c_tensor(tensor_from_proto(message)).release();
}

}  // namespace
}  // namespace suiro::c_api

using namespace suiro;
using namespace suiro::c_api;

extern "C" {

int TF_OperationGetNumAttrs(TF_Operation* oper) {
  return guarded(nullptr, [&] { return static_cast<int>(attr_names(oper).size()); });
}

int TF_OperationGetAttrNameLength(TF_Operation* oper, int index) {
  return guarded(nullptr, -1, [&] { return static_cast<int>(attr_name(oper, index).size()); });
}

void TF_OperationGetAttrName(TF_Operation* oper, int index, char* name, TF_Status* status) {
  guarded(status, [&] {
    attr_name(oper, index).copy(&given(name, "the place for the name"), std::string::npos);
  });
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* name,
                                            TF_Status* status) {
  return guarded(status, [&] {
    const proto::AttrValue value = attr_value(oper, name);
    const AttrDef* def = given_operation(oper).node().op->find_attr(name);
    return metadata_of(value, def != nullptr ? item_type(def->kind) : TF_ATTR_INT);
  });
}

void TF_OperationGetAttrString(TF_Operation* oper, const char* name, void* value, size_t room,
                               TF_Status* status) {
  guarded(status, [&] {
    if (value == nullptr && room > 0) fail_null("the place for the string");
    typed_attr(oper, name, TF_ATTR_STRING).s().copy(static_cast<char*>(value), room);
  });
}

void TF_OperationGetAttrStringList(TF_Operation* oper, const char* name, void** values,
                                   size_t* lengths, int room, void* storage, size_t storage_size,
                                   TF_Status* status) {
  guarded(status, [&] {
    const auto list = list_attr(oper, name, TF_ATTR_STRING);
    check_array(values, room, "the array for the strings");
    check_array(lengths, room, "the array for their lengths");
    given_bytes(storage, storage_size, "the storage");
    std::size_t used = 0;
    for (int i = 0; i < std::min(room, list.s_size()); ++i) {
      lengths[i] = list.s(i).size();
      require(lengths[i] <= storage_size - used, "{} bytes of storage are too few", storage_size);
      values[i] = static_cast<char*>(storage) + used;
      used += list.s(i).copy(static_cast<char*>(values[i]), lengths[i]);
    }
  });
}

void TF_OperationGetAttrInt(TF_Operation* oper, const char* name, int64_t* value,
                            TF_Status* status) {
  guarded(status, [&] { write_value(value, typed_attr(oper, name, TF_ATTR_INT).i()); });
}

void TF_OperationGetAttrIntList(TF_Operation* oper, const char* name, int64_t* values, int room,
                                TF_Status* status) {
  guarded(status, [&] { write_array(list_attr(oper, name, TF_ATTR_INT).i(), values, room); });
}

void TF_OperationGetAttrFloat(TF_Operation* oper, const char* name, float* value,
                              TF_Status* status) {
  guarded(status, [&] { write_value(value, typed_attr(oper, name, TF_ATTR_FLOAT).f()); });
}

void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* name, float* values, int room,
                                  TF_Status* status) {
  guarded(status, [&] { write_array(list_attr(oper, name, TF_ATTR_FLOAT).f(), values, room); });
}

void TF_OperationGetAttrBool(TF_Operation* oper, const char* name, unsigned char* value,
                             TF_Status* status) {
  guarded(status, [&] { write_value(value, typed_attr(oper, name, TF_ATTR_BOOL).b()); });
}

void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* name, unsigned char* values,
                                 int room, TF_Status* status) {
  guarded(status, [&] { write_array(list_attr(oper, name, TF_ATTR_BOOL).b(), values, room); });
}

void TF_OperationGetAttrType(TF_Operation* oper, const char* name, TF_DataType* value,
                             TF_Status* status) {
  guarded(status, [&] { write_value(value, typed_attr(oper, name, TF_ATTR_TYPE).type()); });
}

void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* name, TF_DataType* values,
                                 int room, TF_Status* status) {
  guarded(status, [&] { write_array(list_attr(oper, name, TF_ATTR_TYPE).type(), values, room); });
}

void TF_OperationGetAttrShape(TF_Operation* oper, const char* name, int64_t* dims, int room,
                              TF_Status* status) {
  guarded(status, [&] {
    const Shape shape = shape_from_proto(typed_attr(oper, name, TF_ATTR_SHAPE).shape());
    write_array(shape.dims(), dims, std::max(room, 0));
  });
}

void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* name, int64_t** dims,
                                  int* num_dims, int room, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  guarded(status, [&] {
    const auto list = list_attr(oper, name, TF_ATTR_SHAPE);
    check_array(dims, room, "the array for the shapes");
    check_array(num_dims, room, "the array for their ranks");
    int used = 0;
    for (int i = 0; i < std::min(room, list.shape_size()); ++i) {
      const Shape shape = shape_from_proto(list.shape(i));
      num_dims[i] = shape.rank();
      dims[i] = storage + used;
      used += write_array(shape.dims(), dims[i], storage_size - used);
      require(used <= storage_size, "storage for {} dimensions is too little", storage_size);
    }
  });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* name, TF_Buffer* value,
                                         TF_Status* status) {
  guarded(status, [&] { fill_buffer(value, typed_attr(oper, name, TF_ATTR_SHAPE).shape()); });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* name,
                                             TF_Buffer** values, int room, TF_Status* status) {
  guarded(status, [&] {
    write_new(list_attr(oper, name, TF_ATTR_SHAPE).shape(), values, room, TF_DeleteBuffer,
              [](const auto& shape) { return new_buffer(formats::message_bytes(shape)); });
  });
}

void TF_OperationGetAttrTensor(TF_Operation* oper, const char* name, TF_Tensor** value,
                               TF_Status* status) {
  guarded(status, [&] {
    given(value, "the place for the result") = nullptr;
    *value = new_tensor(typed_attr(oper, name, TF_ATTR_TENSOR).tensor());
  });
}

void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* name, TF_Tensor** values,
                                   int room, TF_Status* status) {
  guarded(status, [&] {
    write_new(list_attr(oper, name, TF_ATTR_TENSOR).tensor(), values, room, TF_DeleteTensor,
              new_tensor);
  });
}

void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* name, TF_Buffer* value,
                                   TF_Status* status) {
  guarded(status, [&] { fill_buffer(value, attr_value(oper, name)); });
}

}  // extern "C"
