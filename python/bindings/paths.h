// Converts Path: from a str, bytes or os.PathLike, and to a str, in the file system's encoding.
#pragma once

#include <string>

#include "casters.h"

namespace suiro::python {

struct Path : std::string {
  Path(std::string bytes) : std::string(std::move(bytes)) {}
};

inline Path to_path(nb::handle value) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), &encoded) == 0) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return std::string(bytes.c_str(), bytes.size());
}

inline nb::object to_python(const Path& path) {
  PyObject* text = PyUnicode_DecodeFSDefaultAndSize(path.data(), std::ssize(path));
  if (text == nullptr) throw nb::python_error();
  return nb::steal(text);
}

}  // namespace suiro::python

template <>
struct nanobind::detail::type_caster<suiro::python::Path>
    : suiro::python::Caster<suiro::python::Path, suiro::python::to_path> {};
template <>
struct nanobind::detail::has_arg_defaults<suiro::python::Path> : std::true_type {};
