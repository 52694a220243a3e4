#include "ops/prepared_weights.h"

#include "ops/state/variable_cell.h"

namespace suiro {
namespace {

// What the prepared weights of one session may take, in bytes.
constexpr std::int64_t kPreparedBudget = std::int64_t{48} << 20;
constexpr std::int64_t kRecurringBudget = std::int64_t{512} << 20;

}  // namespace

Tensor WeightStore::shared(const Tensor& constant) {
  const std::lock_guard lock(mutex_);
  for (auto [other, last] = constants_.equal_range(constant.byte_size()); other != last; ++other) {
    if (identical(other->second, constant)) return other->second;
  }
  constants_.emplace(constant.byte_size(), constant);
  return constant;
}

void WeightStore::drop_unused_constants() {
  const std::lock_guard lock(mutex_);
  std::erase_if(constants_, [](const auto& entry) { return entry.second.is_unique(); });
}

bool WeightStore::make_room(std::int64_t bytes, std::int64_t budget, std::uint64_t time) {
  std::int64_t fresh = 0;
  for (const auto& [key, form] : forms_) fresh += form.last_used < time ? 0 : form.bytes;
  if (fresh + bytes > budget) return false;
  for (auto form = forms_.begin(); bytes_ + bytes > budget;) {
    const bool is_stale = form->second.last_used < time;
    if (is_stale) bytes_ -= form->second.bytes;
    form = is_stale ? forms_.erase(form) : std::next(form);
  }
  return true;
}

Tensor PreparedWeights::of(const KernelContext& c, std::int64_t columns, std::int64_t size,
                           FunctionRef<void(Tensor&)> prepare) {
  const Tensor& last = c.input(c.num_inputs() - 1);
  if (last.dtype() != DType::kResource) return {};
  return static_cast<PreparedWeights*>(resource_of(last))->get(c, columns, size, prepare);
}

Tensor PreparedWeights::get(const KernelContext& c, std::int64_t columns, std::int64_t size,
                            FunctionRef<void(Tensor&)> prepare) {
  const Tensor& weights = c.input(1);
  const void* cell = resource_of(source_);
  std::optional<std::uint64_t> version = 0;
  if (cell != nullptr) version = VariableCell::of(source_).version_of(weights);
  if (!version) return {};
  const WeightStore::Key key(cell != nullptr ? cell : std::as_const(source_).raw(), &c.op(),
                             c.op().trait<PreparesWeights>()->variety_of(c.attrs()), columns, size,
                             weights.dim(0), weights.dim(1));

  WeightStore& store = *store_;
  std::unique_lock lock(store.mutex_);
  const std::uint64_t now = ++store.clock_;
  auto form = store.forms_.find(key);
  if (form == store.forms_.end()) {
    const auto bytes = size * static_cast<std::int64_t>(size_of(weights.dtype()));
    const std::int64_t budget = recur_ ? kRecurringBudget : kPreparedBudget;
    if (!store.make_room(bytes, budget, std::exchange(last_refused_, now))) return {};
    form = store.forms_.emplace(key, WeightStore::Form{source_, bytes}).first;
    store.bytes_ += bytes;
  }
  form->second.last_used = now;
  if (form->second.prepared && form->second.version == *version) return form->second.prepared;
  Tensor prepared = std::move(form->second.prepared);
  lock.unlock();

  if (!prepared.is_unique()) prepared = Tensor(weights.dtype(), {size});
  prepare(prepared);

  lock.lock();
  if (form = store.forms_.find(key); form != store.forms_.end()) {
    form->second.prepared = prepared;
    form->second.version = *version;
  }
  return prepared;
}

}  // namespace suiro
