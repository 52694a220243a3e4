#include "ops/state/variable_cell.h"

#include <algorithm>
#include <array>
#include <typeinfo>

#include "core/compact.h"
#include "core/fail.h"
#include "graph/node.h"

namespace suiro {

VariableCell::VariableCell(const detail::Node& node, DType dtype,
                           std::shared_ptr<std::atomic<std::uint64_t>> shape_changes)
    : node_(node), dtype_(dtype), shape_changes_(std::move(shape_changes)) {}

VariableCell& VariableCell::of(const Tensor& handle) {
  Resource* resource = resource_of(handle);
  require(resource != nullptr && typeid(*resource) == typeid(VariableCell),
          "its input is not a variable");
  return static_cast<VariableCell&>(*resource);
}

const std::string& VariableCell::name() const { return node_.name; }

const Shape& VariableCell::declared_shape() const {
  return node_.op->type == "Variable" ? node_.outputs[0].shape : node_.attrs.get<Shape>("shape");
}

bool VariableCell::is_initialized() const {
  const std::lock_guard lock(mutex_);
  return static_cast<bool>(value_);
}

Shape VariableCell::shape() const {
  const std::lock_guard lock(mutex_);
  return value_ ? value_.shape() : Shape::unknown();
}

Tensor VariableCell::read() const {
  const std::lock_guard lock(mutex_);
  if (!value_) fail_uninitialized();
  return value_;
}

std::optional<std::uint64_t> VariableCell::version_of(const Tensor& value) const {
  const std::lock_guard lock(mutex_);
  if (!value_ || value_.raw() != value.raw()) return std::nullopt;
  return version_;
}

void VariableCell::assign(const Tensor& value, bool keep_shape) {
  require(value.dtype() == dtype_, "cannot assign a {} value to the {} variable '{}'",
          value.dtype(), dtype_, name());
  Tensor kept = retain_compact(value);
  const std::lock_guard lock(mutex_);
  if (!value_ || value_.shape() != value.shape()) {
    const Shape& expected = value_ ? value_.shape() : declared_shape();
    require(!keep_shape || expected.is_compatible_with(value.shape()),
            "cannot assign a value of shape {} to the variable '{}' of shape {}", value.shape(),
            name(), expected);
    // Plans rely on a shape only while it is the declared one.
    if (expected == declared_shape() && expected.is_known() && expected != value.shape()) {
      ++*shape_changes_;
    }
  }
  std::swap(value_, kept);
  ++version_;
}

void VariableCell::fail_uninitialized() const {
  const std::string where = detail::describe(node_.location);
  fail(Code::kFailedPrecondition,
       "Attempting to use uninitialized value {}{}; first run global_variables_initializer(), or "
       "local_variables_initializer() for a local variable, in this session and after making every "
       "variable, an optimizer's too",
       name(), where.empty() ? "" : " (made at " + where + ")");
}

VariableUpdate::VariableUpdate(std::span<const Tensor* const> handles, DType dtype) {
  const int count = static_cast<int>(handles.size());
  if (count > kMaxVariables) fail(Code::kInternal, "cannot update {} variables at once", count);
  // Locking in address order keeps two updates from waiting for each other.
  std::array<VariableCell*, kMaxVariables> in_order{};
  for (int i = 0; i < count; ++i) {
    in_order[i] = cells_[i] = &VariableCell::of(*handles[i]);
    for (int k = i; k > 0 && in_order[k] < in_order[k - 1]; --k) {
      std::swap(in_order[k], in_order[k - 1]);
    }
  }
  for (int i = 0; i < count; ++i) {
    VariableCell& cell = *in_order[i];
    require(i == 0 || &cell != in_order[i - 1], "the variable '{}' is given twice", cell.name());
    require(cell.dtype_ == dtype, "the variable '{}' is {}, not {}", cell.name(), cell.dtype_,
            dtype);
    locks_[i] = std::unique_lock(cell.mutex_);
  }
  for (int i = 0; i < count; ++i) {
    Tensor& value = cells_[i]->value_;
    if (!value) cells_[i]->fail_uninitialized();
    if (!value.is_unique()) value = value.clone();
    ++cells_[i]->version_;
  }
}

}  // namespace suiro
