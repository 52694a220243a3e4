// What layers and cells do with their arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/fail.h"
#include "suiro/input.h"

namespace suiro::layers {

inline std::int64_t positive(std::int64_t size, std::string_view what) {
  if (size < 1) fail(Code::kBadValue, "a layer needs {} to be positive, not {}", what, size);
  return size;
}

/// The graph that `x` is in, or will be added to.
inline Graph graph_with(const Input& x) {
  if (x.kind() == Input::Kind::kOutput) return x.output().graph();
  if (x.kind() == Input::Kind::kSource) return x.tensor_source()->graph();
  if (!x || x.is_literal()) return default_graph();
  return graph_with(*std::ranges::find_if_not(x.items(), &Input::is_literal));
}

}  // namespace suiro::layers
