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
/// never changes, and an update is in place whenever no reader still holds the old value. It
/// lives where it was last used by a device or written by the host, and reads give a host's copy.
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
  bool is_on_device() const;
  [[noreturn]] void fail_uninitialized() const;

 private:
  friend class ResidentVariables;
  friend class VariableUpdate;

  const Tensor& host_value() const;

  const detail::Node& node_;
  DType dtype_;
  std::shared_ptr<std::atomic<std::uint64_t>> shape_changes_;
  mutable Mutex mutex_;
  /// A device never shares it, and so always writes in place.
  Tensor value_;
  /// While `value_` is on a device, the same in the host's memory, if that has been needed.
  mutable Tensor host_copy_;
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

/// Locks variables, which are sorted by address, for a device to use.
class ResidentVariables {
 public:
  ResidentVariables(std::span<VariableCell* const> cells, const Device& device);
  ResidentVariables(const ResidentVariables&) = delete;
  ResidentVariables& operator=(const ResidentVariables&) = delete;
  ~ResidentVariables();

  /// Unknown if it is not initialised.
  Shape shape(const VariableCell& cell) const;
  /// The elements on the device, where `upload` puts them if need be.
  const void* bring(VariableCell& cell, bool is_written,
                    FunctionRef<Tensor(const Tensor&)> upload) const;
  /// Gives a variable that has no value one that is on the device.
  void initialize(VariableCell& cell, Tensor value) const;

 private:
  void unlock_all() const;

  std::span<VariableCell* const> cells_;
};

}  // namespace suiro
