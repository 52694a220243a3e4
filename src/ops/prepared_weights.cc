#include "ops/prepared_weights.h"

#include "ops/state/variable_cell.h"

namespace suiro {

Tensor PreparedWeights::of(const KernelContext& c, std::int64_t size,
                           FunctionRef<void(Tensor&)> prepare) {
  const Tensor& last = c.input(c.num_inputs() - 1);
  if (last.dtype() != DType::kResource) return {};
  return static_cast<PreparedWeights*>(resource_of(last))->get(c.input(1), size, prepare);
}

Tensor PreparedWeights::get(const Tensor& weights, std::int64_t size,
                            FunctionRef<void(Tensor&)> prepare) {
  std::optional<std::uint64_t> version = 0;
  if (variable_) version = VariableCell::of(variable_).version_of(weights);
  if (!version) return {};

  const std::lock_guard lock(mutex_);
  if (version == version_ && prepared_.size() == size) return prepared_;
  if (!has_room_) {
    const auto bytes = size * static_cast<std::int64_t>(size_of(weights.dtype()));
    if (*budget_ < bytes) return {};
    *budget_ -= bytes;
    has_room_ = true;
  }
  version_.reset();
  if (!prepared_.is_unique() || prepared_.size() != size) {
    prepared_ = Tensor(weights.dtype(), {size});
  }
  prepare(prepared_);
  version_ = version;
  return prepared_;
}

}  // namespace suiro
