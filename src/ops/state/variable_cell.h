#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/elements.h"
#include "core/mutex.h"

namespace suiro {

namespace detail {
struct Node;
}

/// The value of one variable in one session. Values are copied on write: a tensor that was read
/// never changes, and an update is in place whenever no reader still holds the old value.
class VariableCell final : public Resource {
 public:
  /// `shape_changes` is bumped whenever the variable takes a new shape.
  VariableCell(const detail::Node& node, DType dtype,
               std::shared_ptr<std::atomic<std::uint64_t>> shape_changes);

  /// The cell behind a ref or resource input. Throws if the handle is of something else.
  static VariableCell& of(const Tensor& handle);

  const std::string& name() const;
  DType dtype() const { return dtype_; }
  /// The shape that the variable's node declares.
  const Shape& declared_shape() const;

  bool is_initialized() const;
  /// Unknown if it is not initialised.
  Shape shape() const;
  /// Throws kFailedPrecondition if it is not initialised.
  Tensor read() const;
  /// A number that changes with every write, if `value` is what the variable holds now.
  std::optional<std::uint64_t> version_of(const Tensor& value) const;
  /// With `keep_shape`, throws if the variable has, or is declared with, another shape.
  void assign(const Tensor& value, bool keep_shape);

 private:
  friend class VariableUpdate;

  [[noreturn]] void fail_uninitialized() const;

  const detail::Node& node_;
  DType dtype_;
  std::shared_ptr<std::atomic<std::uint64_t>> shape_changes_;
  mutable Mutex mutex_;
  Tensor value_;
  std::uint64_t version_ = 0;
};

/// Locks variables for one atomic update in place. Throws if one is not initialised, is not of
/// type `dtype`, or is given twice.
class VariableUpdate {
 public:
  static constexpr int kMaxVariables = 4;

  VariableUpdate(std::span<const Tensor* const> handles, DType dtype);

  /// The value of variable `i`, to be written to. Its shape must not change.
  Tensor& operator[](int i) { return cells_[i]->value_; }

 private:
  VariableCell* cells_[kMaxVariables] = {};
  std::unique_lock<Mutex> locks_[kMaxVariables];
};

}  // namespace suiro
