// Any Python value as the argument of an op.
#include <algorithm>

#include "bridge.h"
#include "core/fail.h"
#include "handles.h"
#include "ndarray.h"
#include "suiro/build.h"

namespace suiro::python {
namespace {

/// Also stops a list that holds itself.
constexpr int kMaxDepth = 64;

/// Python's line is asked for only when a node is added.
constexpr SourceLocation kNoLocation = {};

struct SourceHandle {
  std::shared_ptr<const TensorSource> source;
};

std::span<PyObject* const> items_of(nb::handle sequence) {
  return {PySequence_Fast_ITEMS(sequence.ptr()),
          static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence.ptr()))};
}

/// A scalar or nested lists, looked over without running any Python code.
class Literal {
 public:
  /// From narrowest to widest, up to kReal.
  enum class Kind : std::uint8_t { kEmpty, kBool, kInteger, kReal, kText, kOther };

  explicit Literal(nb::handle value) : value_(value) { survey(value, 0); }

  bool holds_tensor() const { return holds_tensor_; }
  /// Whether it is a full array of Python's own numbers, or of strings.
  bool is_plain() const { return kind_ != Kind::kOther && !is_ragged_; }

  Tensor tensor() const {
    switch (kind_) {
      case Kind::kBool:
        return filled<bool>([](PyObject* item) { return item == Py_True; });
      case Kind::kInteger:
        return filled<std::int64_t>([](PyObject* item) { return PyLong_AsLongLong(item); });
      case Kind::kText:
        return filled<std::string>([](PyObject* item) { return to_text(item); });
      default:
        return filled<double>([](PyObject* item) { return PyFloat_AsDouble(item); });
    }
  }

 private:
  static Kind kind_of(PyObject* item) {
    if (PyFloat_CheckExact(item)) return Kind::kReal;
    if (PyBool_Check(item)) return Kind::kBool;
    if (PyLong_CheckExact(item)) {
      int overflow = 0;
      PyLong_AsLongLongAndOverflow(item, &overflow);
      return overflow == 0 ? Kind::kInteger : Kind::kOther;
    }
    return is_text(item) ? Kind::kText : Kind::kOther;
  }

  void survey(nb::handle value, int depth) {
    if (!is_list_or_tuple(value)) {
      note_leaf(value, depth);
      return;
    }
    if (depth == kMaxDepth) fail(Code::kBadValue, "lists are nested over {} deep", kMaxDepth);
    const auto items = items_of(value);
    if (depth == shape_.rank() && kind_ == Kind::kEmpty) shape_.push_back(std::ssize(items));
    if (depth >= shape_.rank() || shape_[depth] != std::ssize(items)) is_ragged_ = true;
    for (PyObject* item : items) survey(item, depth + 1);
  }

  void note_leaf(nb::handle value, int depth) {
    if (depth != shape_.rank()) is_ragged_ = true;
    const Kind kind = kind_of(value.ptr());
    if (kind == Kind::kOther && output_handle(value) != nullptr) holds_tensor_ = true;
    const bool mixes_text =
        kind_ != Kind::kEmpty && (kind == Kind::kText) != (kind_ == Kind::kText);
    kind_ = mixes_text ? Kind::kOther : std::max(kind_, kind);
  }

  template <class T, class Read>
  Tensor filled(Read read) const {
    Tensor tensor(dtype_of<T>(), shape_);
    fill(value_, tensor.data<T>(), read);
    return tensor;
  }

  template <class T, class Read>
  static T* fill(nb::handle value, T* out, Read read) {
    if (!is_list_or_tuple(value)) {
      *out = read(value.ptr());
      return out + 1;
    }
    for (PyObject* item : items_of(value)) out = fill(item, out, read);
    return out;
  }

  nb::handle value_;
  Shape shape_;
  Kind kind_ = Kind::kEmpty;
  bool is_ragged_ = false;
  bool holds_tensor_ = false;
};

std::shared_ptr<const TensorSource> find_source(nb::handle value) {
  static const nb::handle attribute = PyUnicode_InternFromString("_tensor_source");
  const nb::object held = find_attribute(value, attribute);
  if (!held.is_valid() || !nb::isinstance<SourceHandle>(held)) return nullptr;
  return nb::cast<const SourceHandle&>(held).source;
}

Input stacked(nb::handle values) {
  std::vector<Input> items = to_inputs(values);
  if (!std::all_of(items.begin(), items.end(), [](const Input& item) { return bool(item); })) {
    fail(Code::kBadType, "cannot make a tensor of {}, which holds None; in a shape, use -1",
         describe(values));
  }
  return items;
}

/// Python reduces any other value to a tensor, a list to stack, or an array.
Input simplified(nb::handle value) {
  const nb::object result = bridge().module.attr("simplify")(value);
  const nb::object simple = result[0];
  if (PyList_Check(simple.ptr())) return stacked(simple);
  const nb::object is_untyped = result[1];
  return is_untyped.is(Py_True) ? Input::untyped(to_tensor(simple)) : to_input(simple);
}

template <class T>
std::vector<T> to_vector(nb::handle values, T (*convert)(nb::handle)) {
  if (!is_list_or_tuple(values) &&
      (is_text(values) || output_handle(values) != nullptr || !nb::hasattr(values, "__iter__"))) {
    fail(Code::kBadType, "expected a list, but got {}", describe(values));
  }
  // A copy, since converting may run code that changes a list.
  const nb::object items = checked(PySequence_Tuple(values.ptr()));
  std::vector<T> converted;
  converted.reserve(items_of(items).size());
  for (PyObject* item : items_of(items)) converted.push_back(convert(item));
  return converted;
}

}  // namespace

Input to_input(nb::handle value) {
  if (const auto* handle = output_handle(value)) return {handle->output, kNoLocation};
  if (value.is_none()) return {};
  if (is_numpy(value)) return {to_tensor(value), kNoLocation};

  const Literal literal(value);
  if (literal.is_plain()) return Input::untyped(literal.tensor());
  if (literal.holds_tensor()) return stacked(value);
  if (auto source = find_source(value)) return {std::move(source), kNoLocation};
  if (nb::isinstance(value, bridge().slices_class)) {
    return {Gradient(to_indexed_slices(value)), kNoLocation};
  }
  return simplified(value);
}

Output to_output(nb::handle value) {
  if (const auto* handle = output_handle(value)) return handle->output;
  return value.is_none() ? Output() : convert(to_input(value), {}, kNoLocation);
}

std::shared_ptr<const TensorSource> to_source(nb::handle value) {
  if (nb::isinstance<SourceHandle>(value)) return nb::cast<const SourceHandle&>(value).source;
  auto source = find_source(value);
  if (!source) fail(Code::kBadType, "expected a Variable, but got {}", describe(value));
  return source;
}

IndexedSlices to_indexed_slices(nb::handle value) {
  if (!nb::isinstance(value, bridge().slices_class)) {
    fail(Code::kBadType, "expected IndexedSlices, but got {}", describe(value));
  }
  const IndexedSlices slices{to_output(nb::getattr(value, "values")),
                             to_output(nb::getattr(value, "indices")),
                             to_output(nb::getattr(value, "dense_shape"))};
  if (!slices.values || !slices.indices) {
    fail(Code::kBadValue, "IndexedSlices need both values and indices");
  }
  return slices;
}

Gradient to_gradient(nb::handle value) {
  if (nb::isinstance(value, bridge().slices_class)) return to_indexed_slices(value);
  return to_output(value);
}

std::vector<Operation> to_operations(nb::handle values) {
  return to_vector<Operation>(values, [](nb::handle value) {
    if (value.is_none()) fail(Code::kBadType, "expected an Operation or a Tensor, but got None");
    return to_operation(value);
  });
}

std::vector<Output> to_outputs(nb::handle values) { return to_vector(values, to_output); }
std::vector<Input> to_inputs(nb::handle values) { return to_vector(values, to_input); }
std::vector<Gradient> to_gradients(nb::handle values) { return to_vector(values, to_gradient); }
std::vector<DType> to_dtypes(nb::handle values) { return to_vector(values, to_dtype); }
std::vector<Shape> to_shapes(nb::handle values) { return to_vector(values, to_shape); }

nb::object to_python(const Input& input) {
  switch (input.kind()) {
    case Input::Kind::kOutput:
      return to_python(input.output());
    case Input::Kind::kSource:
      return to_python(convert(input, {}, kNoLocation));
    case Input::Kind::kLiteral: {
      const nb::object array = to_python(input.literal());
      return input.is_untyped() ? array.attr("tolist")() : array;
    }
    case Input::Kind::kList:
      return to_python(input.items());
    default:
      return nb::none();
  }
}

nb::object to_python(const IndexedSlices& slices) {
  return bridge().slices_class(slices.values, slices.indices, slices.dense_shape);
}

nb::object to_python(const Gradient& gradient) {
  return gradient.is_sparse() ? to_python(gradient.slices()) : to_python(gradient.values());
}

nb::object to_python(const std::shared_ptr<const TensorSource>& source) {
  return source ? nb::cast(SourceHandle{source}) : nb::none();
}

void bind_inputs(nb::module_& module) {
  const nb::class_<SourceHandle> source_class(module, "TensorSource");
}

}  // namespace suiro::python
