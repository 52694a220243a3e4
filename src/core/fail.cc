#include "core/fail.h"

namespace suiro {

void throw_formatted(Code code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

}  // namespace suiro

fmt::format_context::iterator fmt::formatter<suiro::Shape>::format(const suiro::Shape& shape,
                                                                   format_context& context) {
  return fmt::format_to(context.out(), "{}", shape.to_string());
}

fmt::format_context::iterator fmt::formatter<suiro::DType>::format(suiro::DType dtype,
                                                                   format_context& context) {
  return fmt::format_to(context.out(), "{}", suiro::name_of(dtype));
}
