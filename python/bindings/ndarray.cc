#include "ndarray.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <atomic>
#include <cstring>

#include "bridge.h"
#include "core/elements.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/text.h"

namespace suiro::python {
namespace {

static_assert(sizeof(npy_intp) == sizeof(std::int64_t));

/// Up to this many bytes, copying into NumPy's own memory is quicker than lending it ours.
constexpr std::size_t kCopiedBytes = 256;

struct TypePair {
  DType dtype;
  int number;
};

constexpr TypePair kTypes[] = {
    {float32, NPY_FLOAT32},
    {float64, NPY_FLOAT64},
    {int32, NPY_INT32},
    {int64, NPY_INT64},
    {DType::kBool, NPY_BOOL},
    {uint8, NPY_UINT8},
    {float16, NPY_FLOAT16},
    {int8, NPY_INT8},
    {int16, NPY_INT16},
    {uint16, NPY_UINT16},
    {uint32, NPY_UINT32},
    {uint64, NPY_UINT64},
    {int64, NPY_LONGLONG},
    {uint64, NPY_ULONGLONG},
    {DType::kString, NPY_OBJECT},
    {complex64, NPY_CFLOAT},
    {complex128, NPY_CDOUBLE},
    {DType::kString, NPY_STRING},
    {DType::kString, NPY_UNICODE},
};

int numpy_type(DType dtype) {
  for (const TypePair& pair : kTypes) {
    if (pair.dtype == dtype) return pair.number;
  }
  fail(Code::kNotSupported, "a {} tensor has no NumPy value", dtype);
}

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

/// kInvalid if no tensor has such elements.
DType element_type(PyArrayObject* array) {
  for (const TypePair& pair : kTypes) {
    if (pair.number == PyArray_TYPE(array)) return pair.dtype;
  }
  return DType::kInvalid;
}

Shape shape_of(PyArrayObject* array) {
  return Shape(std::span(reinterpret_cast<const std::int64_t*>(PyArray_DIMS(array)),
                         static_cast<std::size_t>(PyArray_NDIM(array))));
}

/// A row-major, aligned array in the machine's byte order; null if Python raised.
PyObject* dense_array(nb::handle value, DType dtype) {
  return PyArray_FromAny(value.ptr(), PyArray_DescrFromType(numpy_type(dtype)), 0, 0,
                         NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST, nullptr);
}

nb::object natural_array(nb::handle value) {
  return checked(PyArray_FromAny(value.ptr(), nullptr, 0, 0, 0, nullptr));
}

Tensor string_tensor(nb::handle value) {
  const nb::object array = checked(dense_array(value, DType::kString));
  Tensor tensor(DType::kString, shape_of(as_array(array)));
  auto* const* items = static_cast<PyObject* const*>(PyArray_DATA(as_array(array)));
  auto* strings = tensor.data<std::string>();
  // While this thread holds the GIL, others can read what cannot change.
  std::atomic<bool> has_others = false;
  const auto is_bytes = [](PyObject* item) { return item != nullptr && PyBytes_CheckExact(item); };
  // Threads gain nothing on strings whose time goes to allocating, which another thread must undo.
  const bool has_bytes = tensor.size() > 0 && is_bytes(items[0]);
  const auto size = static_cast<double>(has_bytes ? PyBytes_GET_SIZE(items[0]) : 0);
  const double nanos_each = has_bytes && size < 16 ? 10 : size < 1024 ? 0 : 0.05 * size;
  parallel_for(tensor.size(), nanos_each, [&](std::int64_t begin, std::int64_t end) {
    constexpr std::int64_t kAhead = 12;
    for (std::int64_t i = begin; i < end; ++i) {
      if (i + kAhead < end) __builtin_prefetch(items[i + kAhead]);
      if (is_bytes(items[i])) {
        set_string(strings[i], {PyBytes_AS_STRING(items[i]),
                                static_cast<std::size_t>(PyBytes_GET_SIZE(items[i]))});
      } else if (!has_others.load(std::memory_order_relaxed)) {
        has_others = true;
      }
    }
  });
  for (std::int64_t i = 0; has_others && i < tensor.size(); ++i) {
    if (is_bytes(items[i])) continue;
    const nb::handle item = items[i] != nullptr ? items[i] : Py_None;
    if (is_list_or_tuple(item)) fail(Code::kBadValue, "the nested lists differ in length");
    set_string(strings[i], to_text(item));
  }
  return tensor;
}

Tensor borrowed(PyArrayObject* array, DType dtype) {
  if (PyArray_SIZE(array) == 0) return {dtype, shape_of(array)};
  return Tensor::borrow(dtype, shape_of(array), PyArray_DATA(array));
}

nb::object to_byte_string(const std::string& text) {
  return checked(PyBytes_FromStringAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

/// An array over `data`, or with memory of its own if that is null.
nb::object new_array(const Tensor& tensor, void* data) {
  PyArray_Descr* type = PyArray_DescrFromType(numpy_type(tensor.dtype()));
  return checked(PyArray_NewFromDescr(
      &PyArray_Type, type, tensor.rank(), reinterpret_cast<const npy_intp*>(tensor.shape().begin()),
      nullptr, data, data != nullptr ? NPY_ARRAY_CARRAY : 0, nullptr));
}

nb::object string_array(const Tensor& tensor) {
  nb::object array = new_array(tensor, nullptr);
  auto** items = static_cast<PyObject**>(PyArray_DATA(as_array(array)));
  const auto* strings = tensor.data<std::string>();
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    Py_XSETREF(items[i], to_byte_string(strings[i]).release().ptr());
  }
  return array;
}

/// Unlike the integers of a list or an array, which wrap, a bare one must fit.
Tensor fed_integer(nb::handle value, DType dtype) {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0 && (number >= 0 || !is_unsigned(dtype))) {
    Tensor tensor = Tensor::scalar(number).cast(dtype);
    if (integer_at(tensor) == number) return tensor;
  } else if (overflow > 0 && dtype == uint64) {
    const std::uint64_t large = PyLong_AsUnsignedLongLong(value.ptr());
    if (PyErr_Occurred() == nullptr) return Tensor::scalar(large);
    PyErr_Clear();
  }
  fail(Code::kBadType, "{} does not fit in {}", describe(value), dtype);
}

}  // namespace

bool is_numpy(nb::handle value) {
  return PyArray_Check(value.ptr()) || PyArray_IsScalar(value.ptr(), Generic);
}

nb::object to_python(Tensor tensor) {
  if (!tensor) return nb::none();
  if (tensor.dtype() == DType::kString) return string_array(tensor);
  const std::size_t bytes = tensor.byte_size();
  if (bytes <= kCopiedBytes || !tensor.is_unique()) {
    nb::object array = new_array(tensor, nullptr);
    if (bytes > 0) std::memcpy(PyArray_DATA(as_array(array)), tensor.raw(), bytes);
    return array;
  }
  nb::object array = new_array(tensor, tensor.raw());
  nb::capsule owner(new Tensor(std::move(tensor)),
                    [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) != 0) throw nb::python_error();
  return array;
}

nb::object to_result(Tensor tensor) {
  if (!tensor || tensor.rank() != 0) return to_python(std::move(tensor));
  if (tensor.dtype() == DType::kString) return to_byte_string(*tensor.data<std::string>());
  PyArray_Descr* type = PyArray_DescrFromType(numpy_type(tensor.dtype()));
  PyObject* scalar = PyArray_Scalar(tensor.raw(), type, nullptr);
  Py_DECREF(type);
  return checked(scalar);
}

Tensor to_fed_tensor(nb::handle value, DType dtype, nb::object& owner) {
  if (dtype == DType::kString) return string_tensor(value);
  if (PyArray_CheckExact(value.ptr())) {
    PyArrayObject* array = as_array(value);
    const DType held = element_type(array);
    if ((held == dtype || (held == float64 && dtype == float32)) && PyArray_ISCARRAY_RO(array)) {
      owner = nb::borrow(value);
      return borrowed(array, held);
    }
  } else if (PyFloat_Check(value.ptr())) {
    const double number = PyFloat_AS_DOUBLE(value.ptr());
    if (dtype == float32) return Tensor::scalar(static_cast<float>(number));
    if (dtype == float64) return Tensor::scalar(number);
  } else if (PyLong_Check(value.ptr()) && is_integer(dtype)) {
    return fed_integer(value, dtype);
  }

  PyObject* converted = dense_array(value, dtype);
  if (converted == nullptr && PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
    // NumPy 2 refuses a list's large integers, but wraps an array's.
    PyErr_Clear();
    converted = dense_array(natural_array(value), dtype);
  }
  owner = checked(converted);
  return borrowed(as_array(owner), dtype);
}

Tensor to_tensor(nb::handle value, DType dtype) {
  nb::object owner;
  return retain(to_fed_tensor(value, dtype, owner).cast(dtype));
}

Tensor to_tensor(nb::handle value) {
  if (value.is_none()) return {};
  // An array of fixed-width strings would lose their final NULs.
  if (is_text(value)) return Tensor::scalar(std::string(to_text(value)));
  const nb::object array = natural_array(value);
  const DType dtype = element_type(as_array(array));
  if (dtype == DType::kInvalid) {
    const nb::object name = array.attr("dtype").attr("name");
    fail(Code::kBadType, "no tensor can hold NumPy's {}", to_text(name));
  }
  return dtype == DType::kString ? string_tensor(value) : to_tensor(array, dtype);
}

namespace {

/// Makes a conversion of ndarray's, such as float(), take one element in any shape.
template <unaryfunc PyNumberMethods::*kConversion>
void accept_any_rank() {
  static const unaryfunc strict = PyArray_Type.tp_as_number->*kConversion;
  PyArray_Type.tp_as_number->*kConversion = [](PyObject* value) -> PyObject* {
    auto* array = reinterpret_cast<PyArrayObject*>(value);
    if (PyArray_NDIM(array) == 0 || PyArray_SIZE(array) != 1) return strict(value);
    PyArray_Dims none = {nullptr, 0};
    const nb::object scalar = nb::steal(PyArray_Newshape(array, &none, NPY_CORDER));
    return scalar.is_valid() ? strict(scalar.ptr()) : nullptr;
  };
}

}  // namespace

void bind_ndarray(nb::module_& module) {
  if (_import_array() < 0) throw nb::python_error();
  // Python cannot assign to the methods of a built-in type.
  module.def("let_single_elements_be_numbers", [] {
    accept_any_rank<&PyNumberMethods::nb_float>();
    accept_any_rank<&PyNumberMethods::nb_int>();
  });
}

}  // namespace suiro::python
