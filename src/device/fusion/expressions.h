// The CUDA C++ that kernels are made of.
#pragma once

#include <string_view>

#include "kernels/elementwise.h"

namespace suiro::device {

/// A Node::expression that gives what the CPU's kernel for `function` does, or none. An integer
/// division by zero gives some number.
std::string_view expression_of(kernels::Elementwise function, DType operands);
/// Whether computing it costs less than loading its result.
bool is_light(kernels::Elementwise function);

std::string_view type_name(DType dtype);

/// The functions that expressions and kernels call.
std::string_view prelude();

}  // namespace suiro::device
