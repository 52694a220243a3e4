#include "core/fail.h"

#include <algorithm>

namespace suiro {

void throw_formatted(Code code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

}  // namespace suiro

// These avoid fmt::format_to, which Clang cannot link with a fmt 9 that GCC built.
fmt::format_context::iterator fmt::formatter<suiro::Shape>::format(const suiro::Shape& shape,
                                                                   format_context& context) {
  const std::string text = shape.to_string();
  return std::copy(text.begin(), text.end(), context.out());
}

fmt::format_context::iterator fmt::formatter<suiro::DType>::format(suiro::DType dtype,
                                                                   format_context& context) {
  const std::string_view name = suiro::name_of(dtype);
  return std::copy(name.begin(), name.end(), context.out());
}
