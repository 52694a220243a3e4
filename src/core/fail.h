// Throwing Errors with formatted messages. Shape and DType can be format arguments.
#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>  // fmt::format has moved here, from the header that is quicker to compile.
#endif

#include "suiro/dtype.h"
#include "suiro/error.h"
#include "suiro/shape.h"

namespace suiro {

[[noreturn]] void throw_formatted(Code code, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(Code code, fmt::string_view format, const Args&... args) {
  throw_formatted(code, format, fmt::make_format_args(args...));
}

/// For shape rules and kernels. Whoever called them adds the node and the user's line, and while
/// building turns the code into kBadValue.
template <class... Args>
[[noreturn]] void fail(fmt::string_view format, const Args&... args) {
  throw_formatted(Code::kInvalidArgument, format, fmt::make_format_args(args...));
}

template <class... Args>
void require(bool condition, fmt::string_view format, const Args&... args) {
  if (!condition) [[unlikely]] {
    fail(format, args...);
  }
}

struct PlainFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
};

}  // namespace suiro

template <>
struct fmt::formatter<suiro::Shape> : suiro::PlainFormatter {
  static format_context::iterator format(const suiro::Shape& shape, format_context& context);
};

template <>
struct fmt::formatter<suiro::DType> : suiro::PlainFormatter {
  static format_context::iterator format(suiro::DType dtype, format_context& context);
};
