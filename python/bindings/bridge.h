// What the extension needs from the Python package, and the state of the interpreter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "casters.h"
#include "suiro/error.h"

namespace suiro::python {

/// The contents of suiro._src.framework.bridge. They are never freed.
struct Bridge {
  nb::handle module;
  nb::handle graph_class;
  nb::handle operation_class;
  nb::handle tensor_class;
  nb::handle dtype_class;
  nb::handle shape_class;
  nb::handle slices_class;
  /// By DType's number; null where the engine has no such type.
  std::vector<nb::handle> dtypes;
  std::string package_folder;
};

const Bridge& bridge();

/// Takes a new reference from Python's C API, where null means that an exception is set.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// The attribute, or a null object if there is none. `name` is a str.
nb::object find_attribute(nb::handle object, nb::handle name);

inline bool is_text(nb::handle value) {
  return PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr());
}
inline bool is_list_or_tuple(nb::handle value) {
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}
/// The bytes, or a str's UTF-8. They last as long as `value`.
std::string_view to_text(nb::handle value);

/// "2.5 (float)", shortened, for a message.
std::string describe(nb::handle value);

/// Sets the Python exception for `error`. `graph` is where its node is, or None.
void set_python_error(const Error& error, nb::handle graph) noexcept;

}  // namespace suiro::python
