#include "bridge.h"

#include <frameobject.h>

#include <unordered_map>

#include "core/fail.h"
#include "graph/graph_state.h"

namespace suiro::python {
namespace {

Bridge load_bridge() {
  const nb::handle module = nb::module_::import_("suiro._src.framework.bridge").release();
  const auto member = [&](const char* name) { return nb::getattr(module, name).release(); };
  Bridge loaded{.module = module,
                .graph_class = member("Graph"),
                .operation_class = member("Operation"),
                .tensor_class = member("Tensor"),
                .dtype_class = member("DType"),
                .shape_class = member("TensorShape"),
                .slices_class = member("IndexedSlices")};
  for (const nb::handle dtype : member("ENGINE_DTYPES")) {
    loaded.dtypes.push_back(dtype.is_none() ? nb::handle() : dtype);
  }
  loaded.package_folder = nb::cast<std::string>(member("PACKAGE_FOLDER"));
  return loaded;
}

/// The lasting name of a source file; null for one of the package's own.
const char* user_file(PyObject* file_name) {
  static auto& known = *new std::unordered_map<PyObject*, const char*>();
  if (const auto found = known.find(file_name); found != known.end()) return found->second;

  const nb::object encoded =
      checked(PyUnicode_AsEncodedString(file_name, "utf-8", "backslashreplace"));
  const std::string_view path = to_text(encoded);
  const char* file = path.starts_with(bridge().package_folder) ? nullptr : detail::intern(path);
  // Holding the str keeps its address from being reused.
  known.emplace(Py_NewRef(file_name), file);
  return file;
}

SourceLocation python_location() {
  if (PyGILState_Check() == 0) return {};
  nb::object current = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (current.is_valid()) {
    auto* frame = reinterpret_cast<PyFrameObject*>(current.ptr());
    PyCodeObject* code = PyFrame_GetCode(frame);
    const nb::object held_code = nb::steal(reinterpret_cast<PyObject*>(code));
    if (const char* file = user_file(code->co_filename)) {
      return {file, PyFrame_GetLineNumber(frame)};
    }
    current = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(frame)));
  }
  return {};
}

/// A message may quote a string tensor, which need not be UTF-8.
nb::object to_message(std::string_view text) {
  return checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    set_python_error(error, nb::none());
  }
}

}  // namespace

const Bridge& bridge() {
  // Not a guarded static: importing may hand the GIL to another thread that also gets here.
  static const Bridge* loaded = nullptr;
  if (loaded == nullptr) loaded = new Bridge(load_bridge());
  return *loaded;
}

nb::object find_attribute(nb::handle object, nb::handle name) {
  PyObject* found = PyObject_GetAttr(object.ptr(), name.ptr());
  if (found == nullptr) {
    if (PyErr_ExceptionMatches(PyExc_AttributeError) == 0) throw nb::python_error();
    PyErr_Clear();
  }
  return nb::steal(found);
}

std::string_view to_text(nb::handle value) {
  if (PyBytes_Check(value.ptr())) {
    return {PyBytes_AS_STRING(value.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(value.ptr()))};
  }
  if (!PyUnicode_Check(value.ptr())) {
    fail(Code::kBadType, "expected a string, but got {}", describe(value));
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<size_t>(size)};
}

std::string describe(nb::handle value) {
  return nb::cast<std::string>(bridge().module.attr("describe")(value));
}

void set_python_error(const Error& error, nb::handle graph) noexcept {
  try {
    const nb::object exception = bridge().module.attr("exception_for")(
        static_cast<int>(error.code()), to_message(error.what()), to_message(error.node()), graph);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (nb::python_error& failure) {
    failure.restore();
  } catch (const std::exception&) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void set_python_error() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    set_python_error(error, nb::none());
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void bind_bridge(nb::module_& /*module*/) {
  nb::register_exception_translator(translate);
  detail::set_location_provider(python_location);
}

}  // namespace suiro::python
