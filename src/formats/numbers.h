// Numbers to and from text, the same in every locale.
#pragma once

#include <clocale>
#include <string_view>

namespace suiro::formats {

/// Whether `text`, apart from spaces around it, is one number. T is float, double, int32_t or
/// int64_t. A real number that is out of range becomes zero or infinity. As in TensorFlow, a real
/// number may be hexadecimal, and spaces alone are zero.
template <class T>
bool parse_number(std::string_view text, T& value);

/// While it lasts, the C library reads and prints on this thread as in the "C" locale.
class ClassicLocale {
 public:
  ClassicLocale();
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale();

 private:
  locale_t outer_;
};

}  // namespace suiro::formats
