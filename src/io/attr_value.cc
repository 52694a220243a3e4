#include "io/attr_value.h"

#include "formats/tensor_proto.h"

namespace suiro::io {
namespace {

std::optional<Attr> list_from_proto(const proto::AttrValue::ListValue& list, const AttrDef* def) {
  if (list.b_size() + list.tensor_size() + list.func_size() > 0) return std::nullopt;
  const AttrKind kind = list.i_size() > 0       ? AttrKind::kInts
                        : list.f_size() > 0     ? AttrKind::kFloats
                        : list.s_size() > 0     ? AttrKind::kStrings
                        : list.type_size() > 0  ? AttrKind::kTypes
                        : list.shape_size() > 0 ? AttrKind::kShapes
                        : def != nullptr        ? def->kind
                                                : AttrKind::kInts;
  if (kind == AttrKind::kFloats) return std::vector<float>(list.f().begin(), list.f().end());
  if (kind == AttrKind::kStrings) return std::vector<std::string>(list.s().begin(), list.s().end());
  if (kind == AttrKind::kTypes) {
    std::vector<DType> types;
    for (const int type : list.type()) types.push_back(engine_dtype(type));
    return types;
  }
  if (kind == AttrKind::kShapes) {
    std::vector<Shape> shapes;
    for (const auto& shape : list.shape()) shapes.push_back(shape_from_proto(shape));
    return shapes;
  }
  return std::vector<std::int64_t>(list.i().begin(), list.i().end());
}

struct AttrWriter {
  void operator()(std::int64_t number) const { value.set_i(number); }
  void operator()(float number) const { value.set_f(number); }
  void operator()(bool flag) const { value.set_b(flag); }
  void operator()(const std::string& text) const { value.set_s(text); }
  void operator()(DType dtype) const { value.set_type(static_cast<proto::DataType>(dtype)); }
  void operator()(const Shape& shape) const { shape_to_proto(shape, *value.mutable_shape()); }
  void operator()(const Tensor& tensor) const {
    (tensor.size() == 1 ? tensor_to_brief_proto : tensor_to_proto)(tensor, *value.mutable_tensor());
  }
  template <class T>
  void operator()(const std::vector<T>& items) const {
    proto::AttrValue::ListValue& list = *value.mutable_list();
    for (const T& item : items) {
      if constexpr (std::is_same_v<T, std::int64_t>) list.add_i(item);
      if constexpr (std::is_same_v<T, float>) list.add_f(item);
      if constexpr (std::is_same_v<T, std::string>) list.add_s(item);
      if constexpr (std::is_same_v<T, DType>) list.add_type(static_cast<proto::DataType>(item));
      if constexpr (std::is_same_v<T, Shape>) shape_to_proto(item, *list.add_shape());
    }
  }

  proto::AttrValue& value;
};

}  // namespace

DType engine_dtype(int data_type) {
  const DType dtype = dtype_from_proto(data_type);
  return static_cast<int>(dtype) == proto::DT_VARIANT ? DType::kResource : dtype;
}

std::optional<Attr> attr_from_proto(const proto::AttrValue& value, const AttrDef* def) {
  switch (value.value_case()) {
    case proto::AttrValue::kS:
      return value.s();
    case proto::AttrValue::kI:
      return std::int64_t{value.i()};
    case proto::AttrValue::kF:
      return value.f();
    case proto::AttrValue::kB:
      return value.b();
    case proto::AttrValue::kType:
      return engine_dtype(value.type());
    case proto::AttrValue::kShape:
      return shape_from_proto(value.shape());
    case proto::AttrValue::kTensor: {
      const DType dtype = engine_dtype(value.tensor().dtype());
      if (size_of(dtype) == 0 || dtype == DType::kResource) return std::nullopt;
      return tensor_from_proto(value.tensor());
    }
    case proto::AttrValue::kList:
    case proto::AttrValue::VALUE_NOT_SET:  // The oldest files write an empty list so.
      return list_from_proto(value.list(), def);
    default:
      return std::nullopt;
  }
}

void attr_to_proto(const Attr& attr, proto::AttrValue& value) {
  value.Clear();
  std::visit(AttrWriter{value}, attr.value());
}

}  // namespace suiro::io
