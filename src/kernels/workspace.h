#pragma once

#include <cstdint>
#include <optional>

#include "core/memory.h"

namespace suiro::kernels {

/// As Scratch, but on the stack when it is small.
template <class T>
class Workspace {
 public:
  explicit Workspace(std::int64_t count) {
    if (count > kInline) large_.emplace(count);
  }

  T* data() { return large_ ? large_->data() : small_; }

 private:
  static constexpr std::int64_t kInline = 8192 / sizeof(T);

  alignas(kAlignment) T small_[kInline];
  std::optional<Scratch<T>> large_;
};

}  // namespace suiro::kernels
