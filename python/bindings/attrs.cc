// The settings of a node: its name, and attrs such as types and shapes.
#include "attrs.h"

#include "bridge.h"
#include "core/fail.h"
#include "ndarray.h"

namespace suiro::python {
namespace {

std::int64_t to_integer(nb::handle value) {
  // int() also takes a Dimension and a whole real, and would take a string.
  if (!is_text(value) && PyNumber_Check(value.ptr()) != 0) {
    const nb::object whole = checked(PyNumber_Long(value.ptr()));
    int overflow = 0;
    const std::int64_t number = PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow);
    if (overflow != 0) fail(Code::kBadValue, "{} does not fit in int64", describe(value));
    if (whole.equal(value)) return number;
  }
  fail(Code::kBadType, "expected an integer, but got {}", describe(value));
}

float to_real(nb::handle value) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    fail(Code::kBadType, "expected a number, but got {}", describe(value));
  }
  return static_cast<float>(number);
}

bool to_bool(nb::handle value) {
  if (PyLong_Check(value.ptr()) || is_numpy(value)) return static_cast<bool>(nb::bool_(value));
  fail(Code::kBadType, "expected True or False, but got {}", describe(value));
}

std::string to_string(nb::handle value) { return std::string(to_text(value)); }

template <class T>
std::vector<T> to_list(nb::handle values, T (*convert)(nb::handle)) {
  if (is_text(values) || !nb::hasattr(values, "__iter__")) {
    fail(Code::kBadType, "expected a list, but got {}", describe(values));
  }
  std::vector<T> converted;
  for (const nb::handle value : values) converted.push_back(convert(value));
  return converted;
}

/// The kind that a value suggests where no signature says.
AttrKind kind_of(nb::handle value) {
  if (PyBool_Check(value.ptr())) return AttrKind::kBool;
  if (PyLong_Check(value.ptr())) return AttrKind::kInt;
  if (PyFloat_Check(value.ptr())) return AttrKind::kFloat;
  if (is_text(value)) return AttrKind::kString;
  if (nb::isinstance(value, bridge().dtype_class)) return AttrKind::kType;
  if (nb::isinstance(value, bridge().shape_class)) return AttrKind::kShape;
  if (!is_list_or_tuple(value)) return AttrKind::kTensor;
  if (nb::len(value) == 0) return AttrKind::kInts;
  const nb::object first = value[0];
  switch (is_list_or_tuple(first) ? AttrKind::kShape : kind_of(first)) {
    case AttrKind::kFloat:
      return AttrKind::kFloats;
    case AttrKind::kString:
      return AttrKind::kStrings;
    case AttrKind::kType:
      return AttrKind::kTypes;
    case AttrKind::kShape:
      return AttrKind::kShapes;
    default:
      return AttrKind::kInts;
  }
}

/// No shape unless `sizes` holds only None and sizes that are Python's own integers.
std::optional<Shape> plain_shape(nb::handle sizes) {
  if (!is_list_or_tuple(sizes)) return {};
  Shape shape;
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(sizes.ptr()); ++i) {
    PyObject* item = PySequence_Fast_GET_ITEM(sizes.ptr(), i);
    std::int64_t size = kUnknown;
    if (item != Py_None) {
      int overflow = 0;
      if (PyLong_CheckExact(item)) size = PyLong_AsLongLongAndOverflow(item, &overflow);
      if (size < 0) return {};
    }
    shape.push_back(size);
  }
  return shape;
}

struct AttrToPython {
  nb::object operator()(std::int64_t value) const { return nb::int_(value); }
  nb::object operator()(float value) const { return nb::float_(value); }
  nb::object operator()(bool value) const { return nb::bool_(value); }
  nb::object operator()(const std::string& text) const {
    return nb::bytes(text.data(), text.size());
  }
  template <class T>
  nb::object operator()(const T& value) const {
    return to_python(value);
  }
  template <class T>
  nb::object operator()(const std::vector<T>& values) const {
    nb::list list;
    for (const T& value : values) list.append((*this)(value));
    return list;
  }
};

}  // namespace

Name to_name(nb::handle value) {
  if (value.is_none()) return {SourceLocation{}};
  if (!is_text(value)) fail(Code::kBadType, "a name must be a string, not {}", describe(value));
  return {to_string(value), SourceLocation{}};
}

nb::object to_python(const Name& name) {
  return name.text.empty() ? nb::none() : nb::cast(name.text);
}

DType to_dtype(nb::handle value) {
  const auto& known = bridge().dtypes;
  for (std::size_t number = 0; number < known.size(); ++number) {
    if (known[number].is(value)) return static_cast<DType>(number);
  }
  return static_cast<DType>(nb::cast<int>(bridge().module.attr("engine_dtype")(value)));
}

std::optional<DType> to_optional_dtype(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(to_dtype(value));
}

nb::object to_python(DType dtype) {
  const auto number = static_cast<std::size_t>(dtype);
  const auto& known = bridge().dtypes;
  if (number < known.size() && known[number].is_valid()) return nb::borrow(known[number]);
  // An imported node may have a type that no tensor can.
  return dtype == DType::kInvalid ? nb::none() : bridge().dtype_class(number);
}

Shape to_shape(nb::handle value) {
  if (auto shape = plain_shape(value)) return *std::move(shape);
  if (value.is_none()) return Shape::unknown();
  const nb::object sizes = bridge().shape_class(value).attr("_sizes");
  if (sizes.is_none()) return Shape::unknown();
  if (auto shape = plain_shape(sizes)) return *std::move(shape);
  fail(Code::kBadValue, "the shape {} is too large", describe(value));
}

std::optional<Shape> to_optional_shape(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(to_shape(value));
}

nb::object to_python(const Shape& shape) {
  nb::object sizes = nb::none();
  if (shape.has_rank()) {
    sizes = checked(PyTuple_New(shape.rank()));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      nb::object size = shape[axis] < 0 ? nb::object(nb::none()) : nb::int_(shape[axis]);
      PyTuple_SET_ITEM(sizes.ptr(), axis, size.release().ptr());
    }
  }
  auto* type = reinterpret_cast<PyTypeObject*>(bridge().shape_class.ptr());
  nb::object result = checked(type->tp_alloc(type, 0));
  result.attr("_sizes") = sizes;
  return result;
}

Attr to_attr(nb::handle value, AttrKind kind) {
  switch (kind) {
    case AttrKind::kInt:
      return to_integer(value);
    case AttrKind::kFloat:
      return to_real(value);
    case AttrKind::kBool:
      return to_bool(value);
    case AttrKind::kString:
      return to_string(value);
    case AttrKind::kType:
      return to_dtype(value);
    case AttrKind::kShape:
      return to_shape(value);
    case AttrKind::kTensor:
      return to_tensor(value);
    case AttrKind::kInts:
      return to_list(value, to_integer);
    case AttrKind::kFloats:
      return to_list(value, to_real);
    case AttrKind::kStrings:
      return to_list(value, to_string);
    case AttrKind::kTypes:
      return to_dtypes(value);
    default:
      return to_shapes(value);
  }
}

Attrs to_attrs(nb::handle value) {
  Attrs attrs;
  if (value.is_none()) return attrs;
  if (!PyDict_Check(value.ptr())) {
    fail(Code::kBadType, "attrs must be a dict, not {}", describe(value));
  }
  for (const auto [name, setting] : nb::borrow<nb::dict>(value)) {
    if (!setting.is_none()) attrs.set(to_text(name), to_attr(setting, kind_of(setting)));
  }
  return attrs;
}

nb::object to_python(const Attr& attr) { return std::visit(AttrToPython{}, attr.value()); }

nb::object to_python(const Attrs& attrs) {
  nb::dict dict;
  for (const Attrs::Entry& entry : attrs) dict[nb::cast(entry.first)] = to_python(entry.second);
  return dict;
}

}  // namespace suiro::python
