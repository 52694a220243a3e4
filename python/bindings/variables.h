// Converts Variable: any object with a variable's `_tensor_source`, or None.
#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "casters.h"
#include "suiro/variable.h"

namespace suiro::python {

Variable to_variable(nanobind::handle value);
std::vector<Variable> to_variables(nanobind::handle values);

}  // namespace suiro::python

namespace nanobind::detail {

template <>
struct type_caster<suiro::Variable>
    : suiro::python::Caster<suiro::Variable, suiro::python::to_variable> {};
template <>
struct has_arg_defaults<suiro::Variable> : std::true_type {};
template <>
struct type_caster<std::vector<suiro::Variable>>
    : suiro::python::Caster<std::vector<suiro::Variable>, suiro::python::to_variables> {};

}  // namespace nanobind::detail
