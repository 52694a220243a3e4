#pragma once

#include <charconv>
#include <string_view>

namespace suiro::io {

/// An input as a NodeDef spells it: "node", "node:1", or "^node" for a control input.
struct TensorName {
  static constexpr int kControl = -1;

  explicit TensorName(std::string_view text) : node(text) {
    const std::size_t colon = text.rfind(':');
    if (text.starts_with('^')) {
      node.remove_prefix(1);
      index = kControl;
    } else if (colon != std::string_view::npos) {
      const char* end = text.data() + text.size();
      int number = -1;
      if (std::from_chars(text.data() + colon + 1, end, number).ptr != end || number < 0) return;
      node = text.substr(0, colon);
      index = number;
    }
  }

  bool is_control() const { return index == kControl; }

  std::string_view node;
  int index = 0;
};

}  // namespace suiro::io
