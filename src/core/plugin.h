#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>

namespace suiro {

/// Where a plugin lies: beside the library or extension that holds this code.
inline std::string plugin_path(std::string_view file_name) {
  Dl_info own{};
  const bool is_known = dladdr(reinterpret_cast<void*>(&plugin_path), &own) != 0;
  const std::string library = is_known ? own.dli_fname : "";
  return library.substr(0, library.rfind('/') + 1).append(file_name);
}

}  // namespace suiro
