#include "ops/state/variable_cell.h"

#include <algorithm>
#include <array>
#include <typeinfo>

#include "core/compact.h"
#include "core/device.h"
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
  return host_value();
}

const Tensor& VariableCell::host_value() const {
  if (value_.device() == nullptr) return value_;
  if (!host_copy_) host_copy_ = to_host(value_);
  return host_copy_;
}

bool VariableCell::is_on_device() const {
  const std::lock_guard lock(mutex_);
  return value_.device() != nullptr;
}

std::optional<std::uint64_t> VariableCell::version_of(const Tensor& value) const {
  const std::lock_guard lock(mutex_);
  if (!value_ || (host_copy_ ? host_copy_ : value_).raw() != value.raw()) return std::nullopt;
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
  host_copy_.reset();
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
    if (!value.is_unique()) {
      value = cells_[i]->host_value();
      cells_[i]->host_copy_.reset();
      if (!value.is_unique()) value = value.clone();
    }
    ++cells_[i]->version_;
  }
}

ResidentVariables::ResidentVariables(std::span<VariableCell* const> cells, const Device& device)
    : cells_(cells) {
  for (VariableCell* cell : cells_) cell->mutex_.lock();
  try {
    for (VariableCell* cell : cells_) {
      if (cell->value_.device() == nullptr || cell->value_.device() == &device) continue;
      cell->value_ = cell->host_value();
      cell->host_copy_.reset();
    }
  } catch (...) {
    unlock_all();
    throw;
  }
}

ResidentVariables::~ResidentVariables() { unlock_all(); }

void ResidentVariables::unlock_all() const {
  for (VariableCell* cell : cells_) cell->mutex_.unlock();
}

Shape ResidentVariables::shape(const VariableCell& cell) const {
  return cell.value_ ? cell.value_.shape() : Shape::unknown();
}

const void* ResidentVariables::bring(VariableCell& cell, bool is_written,
                                     FunctionRef<Tensor(const Tensor&)> upload) const {
  if (cell.value_.device() == nullptr)
    cell.host_copy_ = std::exchange(cell.value_, upload(cell.value_));
  if (is_written) {
    cell.host_copy_.reset();
    ++cell.version_;
  }
  return cell.value_.raw();
}

void ResidentVariables::initialize(VariableCell& cell, Tensor value) const {
  cell.value_ = std::move(value);
  ++cell.version_;
}

}  // namespace suiro
